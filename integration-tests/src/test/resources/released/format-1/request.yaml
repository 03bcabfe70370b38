{name: keyed, image: images.test/base:1, gpu_count: 0, command: "true"}
