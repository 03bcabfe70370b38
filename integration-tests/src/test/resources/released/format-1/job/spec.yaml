model: {depth: 50}
