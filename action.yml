name: writeguard
description: Fail a pull request that changes files outside its scope
inputs:
  scope:
    description: Scopes, packages or paths that the task may change, with commas between. By default, all that the policy allows.
    default: ""
  label:
    description: The label by which a person accepts changes outside the scope. Empty for none.
    default: writeguard-accepted
  working-directory:
    description: The folder that holds .writeguard.toml
    default: .
runs:
  using: composite
  steps:
    # With -I, no module of the pull request is imported.
    - name: Install writeguard
      shell: bash
      run: |
        python3 -I -m venv "$RUNNER_TEMP/writeguard"
        "$RUNNER_TEMP/writeguard/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
    - name: Check the pull request
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_SCOPE: ${{ inputs.scope }}
        INPUT_LABEL: ${{ inputs.label }}
      run: |
        "$RUNNER_TEMP/writeguard/bin/python" -I "$GITHUB_ACTION_PATH/action/check.py"
