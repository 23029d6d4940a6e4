# Validates and tests each pull request, and shows what it changes for whom. It needs no key.
name: Profiles
on: [pull_request, merge_group]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          # The base commit is needed for the comparison.
          fetch-depth: 0
          persist-credentials: false
      # Replace OWNER with the account that hosts profile-compiler, and main with a commit that you trust.
      - uses: OWNER/profile-compiler@main
