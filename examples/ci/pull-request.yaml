# Copy this to .github/workflows/ in the repository that holds your tenants. Set the
# repository variables LEASEHOLD_REPOSITORY (owner/name of Leasehold's source) and
# LEASEHOLD_VERSION (the tag that your cluster runs).
name: Leasehold

# The step "Find what a reviewer has accepted" looks for earlier runs by this name.
run-name: >-
  Pull request ${{ github.event.number }}: ${{ github.event.action }} ${{ github.event.label.name || 'code' }}

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  actions: read
  contents: read
  pull-requests: write

# Runs for one pull request take turns, so that two do not both add the comment.
concurrency: leasehold-${{ github.event.number }}

env:
  # The folder with both the tenants and the platform's records. Every Kustomize
  # overlay in it is built. For Helm and the like, add --build to check and to plan.
  TREE: .

jobs:
  plan:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          repository: ${{ vars.LEASEHOLD_REPOSITORY }}
          ref: ${{ vars.LEASEHOLD_VERSION }}
          persist-credentials: false

      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod

      - name: Install the CLI
        run: go install ./fn/cmd/leasehold

      # This replaces Leasehold's source with the pull request, merged into its
      # target. HEAD^ is therefore the target. The plan replays earlier commits, and
      # cannot see into a submodule that is not checked out.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          submodules: recursive
          persist-credentials: false

      - name: Mark problems in the diff
        run: leasehold check --output github "$TREE"

      # A reviewer accepts data at risk with the label allow-data-loss, and an incomplete
      # plan with allow-incomplete. A label counts only for the commit at which it was
      # added, so a later push fails again until it is taken off and put back.
      - name: Find what a reviewer has accepted
        id: accepted
        if: ${{ !cancelled() }}
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          LABELS: ${{ toJSON(github.event.pull_request.labels.*.name) }}
          ADDED: ${{ github.event.action == 'labeled' && github.event.label.name || '' }}
        run: |
          runs=$(gh run list --repo "$GITHUB_REPOSITORY" --workflow "$GITHUB_WORKFLOW" --commit "$COMMIT" \
            --limit 200 --json displayTitle --jq '.[].displayTitle')
          for label in allow-data-loss allow-incomplete; do
            accepted=false
            if [[ $ADDED == "$label" ]]; then
              accepted=true
            elif [[ $LABELS == *"\"$label\""* ]] && grep -qxF "Pull request $NUMBER: labeled $label" <<<"$runs"; then
              accepted=true
            fi
            echo "$label=$accepted" >>"$GITHUB_OUTPUT"
          done

      - name: Show what the change does
        id: plan
        if: ${{ !cancelled() }}
        shell: bash
        env:
          DATA_LOSS: ${{ steps.accepted.outputs.allow-data-loss == 'true' }}
          INCOMPLETE: ${{ steps.accepted.outputs.allow-incomplete == 'true' }}
        run: |
          leasehold plan --base HEAD^ --output markdown --allow-data-loss="$DATA_LOSS" --allow-incomplete="$INCOMPLETE" \
            --comment "$RUNNER_TEMP/plan.md" "$TREE" | tee -a "$GITHUB_STEP_SUMMARY"

      # A run for a fork has a token that cannot write, so its plan is only in the summary.
      - name: Keep the comment up to date
        id: comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
        shell: bash
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
          COMMIT: ${{ github.event.pull_request.head.sha }}
          # The comment is found again by these. Each copy of this job needs its own marker.
          AUTHOR: github-actions[bot]
          MARKER: <!-- leasehold plan -->
        run: |
          api=repos/$GITHUB_REPOSITORY plan=$RUNNER_TEMP/plan.md body=$RUNNER_TEMP/comment.md
          newest=$(gh api "$api/pulls/$NUMBER" --jq .head.sha)
          if [[ $newest != "$COMMIT" ]]; then
            echo "The pull request has a newer commit, whose run writes the comment."
            exit 0
          fi
          comments=$(gh api --paginate "$api/issues/$NUMBER/comments?per_page=100" \
            --jq '.[] | "\(.id) \(.user.login) \(.body | split("\n")[0])"')
          ours=
          while read -r id author first; do
            if [[ $author == "$AUTHOR" && $first == "$MARKER"* ]]; then
              ours=$id
              break
            fi
          done <<<"$comments"

          if [[ ! -s $plan ]]; then
            printf '## Plan: failed\n\n> [!CAUTION]\n> No plan could be made, so this change may put data at risk.\n' >"$plan"
          elif [[ -z $ours && $(<"$plan") == "## Plan: no changes"* && $(<"$plan") != *"### Notes"* ]]; then
            # Warnings alone add no comment, or one old warning would put it on every pull request.
            exit 0
          fi
          {
            echo "$MARKER"
            cat "$plan"
            printf '\nFor commit %s. [The run](%s) has the whole plan.\n' "$COMMIT" "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
          } >"$body"
          if [[ -n $ours ]]; then
            gh api --silent --method PATCH "$api/issues/comments/$ours" --field "body=@$body"
          else
            gh api --silent --method POST "$api/issues/$NUMBER/comments" --field "body=@$body"
          fi
