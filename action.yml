name: profile-compiler
description: Validate and test agent profiles, show what a pull request changes for whom, and publish after a merge.
branding: {icon: layers, color: blue}

inputs:
  directory:
    description: The profiles repository, from the workspace.
    default: "."
  base:
    description: The revision to compare with. In a pull request or a merge queue, its base; elsewhere, no diff is made.
    default: ""
  strict:
    description: "true: fail on warnings too."
    default: "false"
  junit:
    description: A file for the test cases' results as JUnit XML, from `directory`.
    default: ""
  comment:
    description: "true: also keep the diff in one comment on the pull request. Needs `pull-requests: write`."
    default: "false"
  token:
    description: Used only for the comment.
    default: ${{ github.token }}
  publish:
    description: Where to publish, such as s3://bucket/profiles. A pull request or a merge queue never does. Needs `fetch-depth` 0.
    default: ""
  env:
    description: The environment to publish.
    default: ""
  signing-key:
    description: The private Ed25519 key in PEM, which `publish` needs. Only that step gets it.
    default: ""

outputs:
  diff:
    description: The path of the diff as Markdown; empty when none was made.
    value: ${{ steps.diff.outputs.file }}

# Inputs reach the scripts only as environment variables, so no branch name can become a command.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - name: Install profile-compiler
      id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Only the one command goes on PATH, so later steps keep their own Python and libraries.
      # In a container or on a self-hosted runner, this Python starts only with its lib/ on the library path.
      run: |
        home="$RUNNER_TEMP/profile-compiler"
        mkdir -p "$home/bin"
        libraries="${PYTHON%/bin/*}/lib"
        export LD_LIBRARY_PATH="$libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I -m venv "$home/venv"
        "$home/venv/bin/pip" install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH/[publish]"
        cat > "$home/bin/profile-compiler" <<END
        #!/usr/bin/env bash
        export LD_LIBRARY_PATH=$(printf %q "$libraries")\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}
        exec $(printf %q "$home/venv/bin/profile-compiler") "\$@"
        END
        chmod +x "$home/bin/profile-compiler"
        echo "$home/bin" >> "$GITHUB_PATH"

    - name: Validate
      id: validate
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        STRICT: ${{ inputs.strict }}
      run: |
        options=(--format github)
        if [ "$STRICT" = true ]; then options+=(--strict); fi
        profile-compiler -C "$DIRECTORY" validate "${options[@]}"

    - name: Run the test cases
      id: test
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        JUNIT: ${{ inputs.junit }}
      run: profile-compiler -C "$DIRECTORY" test --format github ${JUNIT:+--junit "$JUNIT"}

    # A failing case is when the diff helps most.
    - name: Show what changes for whom
      id: diff
      if: ${{ !cancelled() && steps.validate.outcome == 'success' }}
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        BASE: ${{ inputs.base }}
        BASE_BRANCH: ${{ github.base_ref }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      run: |
        base="${BASE:-${QUEUE_BASE:-${BASE_BRANCH:+origin/$BASE_BRANCH}}}"
        if [ -z "$base" ]; then exit 0; fi
        # In a container, another user owns the checkout. The trust ends with this step.
        export GIT_CONFIG_GLOBAL="$RUNNER_TEMP/profile-diff.gitconfig"
        git config --global include.path "$HOME/.gitconfig"
        git config --global safe.directory '*'
        file="$(mktemp "$RUNNER_TEMP/profile-diff.XXXXXX")"
        # Its warnings may quote the sources, which the runner must not obey.
        resume="$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')"
        echo "::stop-commands::$resume"
        trap 'echo "::$resume::"' EXIT
        profile-compiler -C "$DIRECTORY" diff --format markdown -- "$base..." 2>&1 > "$file"
        cat "$file" >> "$GITHUB_STEP_SUMMARY"
        echo "file=$file" >> "$GITHUB_OUTPUT"

    - name: Comment on the pull request
      id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.diff.outputs.file && github.event.pull_request.number }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        DIRECTORY: ${{ inputs.directory }}
        DIFF: ${{ steps.diff.outputs.file }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        TOKEN: ${{ inputs.token }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$PYTHON" -I "$GITHUB_ACTION_PATH/.github/action/comment.py"

    - name: Publish
      id: publish
      if: ${{ inputs.publish }}
      shell: bash
      env:
        DIRECTORY: ${{ inputs.directory }}
        DESTINATION: ${{ inputs.publish }}
        ENVIRONMENT: ${{ inputs.env }}
        EVENT: ${{ github.event_name }}
        PROFILE_COMPILER_SIGNING_KEY: ${{ inputs.signing-key }}
      run: |
        case "$EVENT" in pull_request* | merge_group) echo "Nothing is published before a merge."; exit 0 ;; esac
        export GIT_CONFIG_GLOBAL="$RUNNER_TEMP/profile-publish.gitconfig"
        git config --global include.path "$HOME/.gitconfig"
        git config --global safe.directory '*'
        profile-compiler -C "$DIRECTORY" publish --format github ${ENVIRONMENT:+--env "$ENVIRONMENT"} -- "$DESTINATION"
