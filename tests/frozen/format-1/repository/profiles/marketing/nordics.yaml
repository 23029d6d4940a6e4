extends: [europe, _packs/style/calm]
