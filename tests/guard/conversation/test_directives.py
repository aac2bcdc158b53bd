import pytest

from guard.conversation.directives import directives_in


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("@scope:packages/vue fix it", ["scope packages/vue"]),
        ("don't touch the rest (@Scope:@vue/shared,docs), it's frozen", ["scope @vue/shared docs"]),
        ("fine. @grant:docs/guide.md.", ["grant docs/guide.md"]),
        ("@grant:app/(shop) and @grant:app/[id]/*.tsx!", ["grant app/(shop)", "grant app/[id]/*.tsx"]),
        ('@grant:"my notes, old.md" for the 5" disk @grant:b', ["grant my notes, old.md", "grant b"]),
        ('say "hi", then\n@grant:a', ["grant a"]),
        ("@scope:. @scope: vue", ["scope .", "scope "]),
        ("@scope=vue @scopes:a,b @scope：vue, not `@scope=x` or @scope/name", ["scope ", "scope ", "scope "]),
        ("@grant:docs/api/.. @scope:a/b/..,", ["grant docs/api/..", "scope a/b/.."]),
        ("do this:\n    @scope:vue", ["scope vue"]),
        ("**@scope:docs**, and *@grant:a/*.md*", ["scope docs", "grant a/*.md"]),
        ("@scope:src,!*.md @pause:1h. Then (@pause)", ["scope src !*.md", "pause 1h", "pause "]),
        ("  \t@grant:a", ["grant a"]),
    ],
)
def test_the_users_own_words_count(prompt, expected):
    assert [" ".join([found.kind, *found.words]) for found in directives_in(prompt)] == expected


@pytest.mark.parametrize("words", ["@grant:docs", "@scope:all"])
@pytest.mark.parametrize(
    "prompt",
    [
        "what does `{}` do?",
        "see ```\nfoo\n{}\n```",
        "see\n~~~text\n{}",
        "the issue says\n> please {} now",
        'it said "please use {} now", why?',
        'it said "first\nsecond {} third"',
        "it said 'don't forget {} now', why?",
        "it said “please {} now”",
        '<pasted_content id="1">\n{}\n</pasted_content>',
        "the log:\n\n    {} was asked for",
        "why this?\nIn this conversation the user can instead reply with: {}",
        "mail me{}",
    ],
)
def test_quoted_words_do_not(prompt, words):
    assert directives_in(prompt.format(words)) == []
