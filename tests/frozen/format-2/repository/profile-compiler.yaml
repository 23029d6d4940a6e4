loaders: {format: 2}
key_order: written
companies:
  acme: {id: "17"}
  globex: {}
  initech: {}
