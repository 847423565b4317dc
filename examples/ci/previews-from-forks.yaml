# Copy this to .github/workflows/ on the default branch of each repository whose pull requests get previews.
#
# A label is the only gate, and an engine deploys whatever is pushed after it was added. This takes the label off whenever
# a fork's request gets other code, so that a reviewer must look again. An engine can poll before this has run, so it
# shortens the life of an unreviewed preview, and cannot rule one out.
name: Previews from forks

# This event runs the default branch's workflow with a token that can change labels. Never check out or run the request's code here.
on:
  pull_request_target:
    types: [synchronize, reopened]

permissions:
  pull-requests: write

env:
  # The previews.label of the tenant's app.
  LABEL: preview

jobs:
  unlabel:
    # A fork that has been deleted has no name, and counts as a fork.
    if: ${{ github.event.pull_request.head.repo.full_name != github.repository }}
    runs-on: ubuntu-latest
    steps:
      # This asks for the labels, because the event lacks one that was added just after the push.
      - name: Take the label off
        id: unlabel
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: |
          labels=$(gh pr view "$NUMBER" --repo "$GITHUB_REPOSITORY" --json labels --jq '.labels[].name')
          if grep -qxF -- "$LABEL" <<<"$labels"; then
            gh pr edit "$NUMBER" --repo "$GITHUB_REPOSITORY" --remove-label "$LABEL"
          fi
