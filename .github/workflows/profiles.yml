# Checks the example's profiles. It has no secret and cannot write, so it runs in full for forks.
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
          fetch-depth: 0 # The diff needs the base branch.
          persist-credentials: false
      - uses: ./ # In another repository: OWNER/profile-compiler@main
        with:
          strict: true
