# An image that already holds the runner, for TAORUN_RUNNER_IMAGE. See docs/runner.md.
# Build it in the unpacked distribution:  docker build -t registry.example/taorun-runner:0.1.0 .
FROM docker.io/library/eclipse-temurin:21-jre
COPY lib/ /opt/taorun/lib/
