"""The options of git and of its subcommands, as of git 2.56."""

from __future__ import annotations

from functools import cache

from parsers.programs.options import DIGIT_OPTIONS, Syntax

GLOBAL_OPTIONS = Syntax(
    "-C= -c= --git-dir= --work-tree= --namespace= --config-env= --attr-source= --super-prefix= --exec-path=? --bare "
    "-p|--paginate -P|--no-pager -v|--version -h|--help --html-path --man-path --info-path --list-cmds=? --no-advice "
    "--no-replace-objects --no-lazy-fetch --no-optional-locks --literal-pathspecs --glob-pathspecs --noglob-pathspecs "
    "--icase-pathspecs",
    stops=True,
)
_TALK = " -q|--quiet -v|--verbose --progress"
_PATHSPECS = " --pathspec-from-file= --pathspec-file-nul"
_HUNKS = " -p|--patch --auto-advance -U|--unified= --inter-hunk-context=" + _PATHSPECS
_CHECKING_OUT = " -q|--quiet --progress --recurse-submodules=? -m|--merge --conflict="
_SWITCHING = " --guess -d|--detach -t|--track=? -f|--force --orphan= --overwrite-ignore --ignore-other-worktrees"
_SIDES = " -2|--ours -3|--theirs --overlay --ignore-skip-worktree-bits"
_RESUMING = " --continue --abort --quit --skip"
_COMMITTING = " -S|--gpg-sign=? --signoff --rerere-autoupdate"
_STRATEGIES = " -s|--strategy= -X|--strategy-option= --autostash --verify -n|--no-stat --stat --ff" + _COMMITTING
_MERGING = (
    " --summary --compact-summary --log=? --squash --commit -e|--edit --cleanup= --ff-only --verify-signatures "
    "--allow-unrelated-histories" + _STRATEGIES + _TALK
)
_TRANSFER = " --depth= --shallow-since= --shallow-exclude= -4|--ipv4 -6|--ipv6 --recurse-submodules=?"
_FETCHING = (
    " --all -a|--append --upload-pack= -f|--force -t|--tags -p|--prune --dry-run -k|--keep --deepen= --unshallow "
    "--update-shallow --refmap= -o|--server-option= --negotiation-tip= --negotiation-restrict= --negotiation-include= "
    "--show-forced-updates --set-upstream" + _TRANSFER
)
_PATCHING = (
    " -p= -C= --directory= --include= --exclude= --whitespace= --ignore-space-change --ignore-whitespace --reject "
    "-3|--3way -q|--quiet --allow-empty"
)
_PICKING = (
    "--cleanup= -n|--no-commit --commit -e|--edit -r -s -m|--mainline= --strategy= -X|--strategy-option= -x --ff "
    "--allow-empty --allow-empty-message --keep-redundant-commits --empty= --reference" + _COMMITTING + _RESUMING
)
_LISTING_REFS = " -l|--list --contains= --no-contains= --merged= --no-merged= --points-at= --sort= --format= -f|--force"
_MESSAGES = " -m|--message= -F|--file= -e|--edit"

# Subcommands that write the work tree, each with all of its options. Any other option leaves its writes unresolved.
COMPLETE = {
    "checkout": "-b= -B= -l" + _SWITCHING + _CHECKING_OUT + _SIDES + _HUNKS,
    "switch": "-c|--create= -C|--force-create= --discard-changes" + _SWITCHING + _CHECKING_OUT,
    "restore": "-s|--source= -S|--staged -W|--worktree --ignore-unmerged" + _CHECKING_OUT + _SIDES + _HUNKS,
    "reset": "-q|--quiet --refresh --mixed --soft --hard --merge --keep --recurse-submodules=? -N|--intent-to-add"
    + _HUNKS,
    "merge": "-m|--message= -F|--file= --into-name= --overwrite-ignore" + _MERGING + _RESUMING,
    "pull": "-r|--rebase=? -j|--jobs=?" + _MERGING + _FETCHING,
    "rebase": "--onto= --keep-base --trailer= --committer-date-is-author-date --reset-author-date --ignore-date -C= "
    "--ignore-whitespace --whitespace= -f|--force-rebase|--no-ff --edit-todo --show-current-patch --apply -m|--merge "
    "-i|--interactive --empty= -k|--keep-empty --autosquash --update-refs -x|--exec= --allow-empty-message --root "
    "-r|--rebase-merges=? --fork-point --reschedule-failed-exec --reapply-cherry-picks -q|--quiet -v|--verbose"
    + _STRATEGIES
    + _RESUMING,
    "cherry-pick": _PICKING,
    "revert": _PICKING,
    "stash": "-k|--keep-index -S|--staged -q|--quiet -u|--include-untracked -a|--all -m|--message= --index "
    "--label-ours= --label-theirs= --label-base=" + _HUNKS,
    "clean": "-q|--quiet -n|--dry-run -f|--force -i|--interactive -d -e|--exclude= -x -X",
    "rm": "-n|--dry-run -q|--quiet --cached -f|--force -r --ignore-unmatch --sparse" + _PATHSPECS,
    "mv": "-v|--verbose -n|--dry-run -f|--force -k --sparse",
    "apply": "--add --stat --binary --numstat --summary --check --index -N|--intent-to-add --cached --unsafe-paths -z "
    "--apply --ours --theirs --union -R|--reverse --unidiff-zero --allow-overlap -v|--verbose --inaccurate-eof "
    "--recount" + _PATCHING,
    "am": "-i|--interactive -n --verify -s -u|--utf8 -k|--keep --keep-non-patch -m|--message-id --keep-cr --empty= "
    "-c|--scissors --quoted-cr= --patch-format= -r|--resolved --show-current-patch=? --retry --ignore-date "
    "--committer-date-is-author-date" + _PATCHING + _COMMITTING + _RESUMING,
    "merge-file": "-p|--stdout --object-id --diff3 --zdiff3 --ours --theirs --union --diff-algorithm= --marker-size= "
    "-q|--quiet -L=",
    "clone": "--reject-shallow -n --checkout --bare|--mirror -l|--local --hardlinks -s|--shared --recursive=? --tags "
    "-j|--jobs= --template= --reference= --reference-if-able= --dissociate -o|--origin= -b|--branch= --revision= "
    "-u|--upload-pack= --single-branch --shallow-submodules --separate-git-dir= --ref-format= -c|--config= --sparse "
    "--server-option= --filter= --also-filter-submodules --remote-submodules --bundle-uri=" + _TRANSFER + _TALK,
    "init": "--template= --bare --shared=? -q|--quiet --separate-git-dir= -b|--initial-branch= --object-format= "
    "--ref-format=",
    "worktree": "-f|--force -b= -B= --orphan -d|--detach --checkout --lock --reason= --track --guess-remote --expire= "
    "--relative-paths -n|--dry-run" + _TALK,
    "submodule": "-b|--branch= --name= --depth= --reference= -j|--jobs= --ref-format= --filter= -f|--force --all "
    "--init -N --fetch --remote --checkout --merge --rebase --recursive --recommend-shallow --single-branch "
    "--dissociate --cached -d|--default" + _TALK,
    "archive": "-o|--output= --format= --prefix= --remote= --upload-pack|--exec= --add-file= --add-virtual-file= "
    "--mtime= -l|--list --worktree-attributes -v|--verbose" + DIGIT_OPTIONS,
    "sparse-checkout": "--cone --sparse-index --skip-checks --stdin -f|--force -n|--dry-run -v|--verbose",
    "filter-repo": "--path|--path-match= --path-glob= --invert-paths -f|--force --quiet --analyze --dry-run --partial "
    "--mailmap= --use-mailmap --replace-message= --tag-rename= --prune-empty= --replace-refs=",
}
# Other subcommands, with the options that take a value and those that a model asks for.
_PARTIAL = {
    "add": "-u|--update -A|--all -n|--dry-run -f|--force --chmod=" + _HUNKS,
    "checkout-index": "--prefix= --stage=",
    "read-tree": "--index-output= -u -n|--dry-run",
    "update-index": "--chmod= --force-remove --index-info --cacheinfo --stdin",
    "commit": "-C|--reuse-message= -c|--reedit-message= -t|--template= --author= --date= --fixup= --squash= "
    "--trailer= --cleanup= -S|--gpg-sign=? -u|--untracked-files=? -a|--all -i|--include --amend --verify -v|--verbose "
    "-n|--no-verify --dry-run|--short|--porcelain --allow-empty" + _MESSAGES + _HUNKS,
    "branch": "-d|-D|--delete -m|-M|--move -c|-C|--copy -u|--set-upstream-to= --unset-upstream --edit-description "
    "-a|--all -r|--remotes --show-current" + _LISTING_REFS,
    "tag": "-u|--local-user= -d|--delete -v|--verify -n=?" + _MESSAGES + _LISTING_REFS,
    "notes": "-C|--reuse-message= -c|--reedit-message= --ref=" + _MESSAGES,
    "update-ref": "-m= -d --stdin",
    "symbolic-ref": "-m= -d|--delete",
    "replace": "-l|--list --format=",
    "fetch": "-j|--jobs= --filter=" + _FETCHING,
    "ls-remote": "--upload-pack|--exec=",
    "push": "--dry-run|-n --repo= -o|--push-option= --receive-pack|--exec=",
    "config": "-f|--file= --blob= -t|--type= --default= --comment= --value= --global --system --local --worktree "
    "-e|--edit -l|--list --unset --unset-all --add --replace-all --rename-section --remove-section --get --get-all "
    "--get-regexp --get-urlmatch --get-color --get-colorbool",
    "bundle": "--version=",
    "format-patch": "-o|--output-directory= --output= --stdout --suffix= -v|--reroll-count= --subject-prefix=",
    "filter-branch": "--msg-filter= --env-filter= --tag-name-filter= -f|--force",
}


@cache
def syntax_of(subcommand: str) -> Syntax:
    """Each long option can also be negated."""
    specification = COMPLETE.get(subcommand) or _PARTIAL.get(subcommand, "")
    spellings = specification.replace("|", " ").split()
    negations = [f"--no-{spelling[2:].rstrip('=?')}" for spelling in spellings if spelling.startswith("--")]
    return Syntax(" ".join([*negations, "-h|--help --end-of-options", specification]), abbreviates=True)
