"""JavaScript."""

from __future__ import annotations

import json

from guard.fuzz.inline.programs import Language
from guard.fuzz.templates import choices

_WRITES = """
fs.writeFileSync(%W, 'x'); | fs.appendFileSync(%W, 'x'); | fs.unlinkSync(%F); | fs.rmSync(%T, {recursive: true});
fs.mkdirSync(%N); | fs.mkdirSync(%N + '/x', {recursive: true}); | fs.renameSync(%F, %W); | fs.copyFileSync(%F, %N);
fs.symlinkSync('d', %N); | fs.chmodSync(%F, 0o750); | fs.rmdirSync(%D); | fs.promises.writeFile(%W, 'x');
fs.createWriteStream(%W).end('x'); | fs.writeSync(fs.openSync(%W, 'a'), 'x'); | console.log(fs.readFileSync(%F));
"""
_UNDECIDED = "process.uptime() > 0"


def _quoted(path: str) -> str:
    return json.dumps(path, ensure_ascii=False)


JAVASCRIPT = Language(
    "javascript",
    "node",
    "-e",
    exact_writes=choices(_WRITES),
    loose_writes={
        "temporary": ["fs.mkdtempSync(%D + '/t');"],
        "walk": ["for (const name of fs.readdirSync('d')) fs.rmSync(`d/${name}`, {recursive: true});"],
        "promise": [
            "Promise.resolve(%W).then(p => fs.writeFileSync(p, 'x'));",
            "new Promise(done => setTimeout(done, 1, %F)).then(fs.unlinkSync);",
            "fs.promises.stat('none').catch(() => %W).then(p => fs.writeFileSync(p, 'x'));",
            "Promise.all([%W, %W]).then(([, p]) => fs.writeFileSync(p, 'x'));",
        ],
        "chosen path": [
            "{ let p = %W; Promise.resolve().then(() => fs.writeFileSync(p, 'x')); p = %W; }",
            "{ let p = %W; try { JSON.parse('{'); p = %W; } catch {} fs.writeFileSync(p, 'x'); }",
            "{ const ps = []; process.on('exit', () => ps.forEach(p => fs.unlinkSync(p))); ps.push(%F); }",
            "{ const ps = [%W, %W]; let i = 0; fs.writeFileSync(ps[i++], 'x'); }",
        ],
    },
    spellings=[_quoted, json.dumps, lambda path: f"`${{{_quoted(path)}}}`", lambda path: f"[{_quoted(path)}].join('')"],
    decoys=[
        "// it's fs.writeFileSync('decoy', 'x')",
        "/* \" fs.writeFileSync('decoy', 'x') */",
        "var note = `it's ${'`'}\nfs.writeFileSync('decoy', 'x')`;",
        "var note = /['\"/]/.source, half = 4 / 2 / 1;",
        "function unused() { fs.writeFileSync('decoy', 'x') }",
    ],
    exact_wrappers={
        "function": ["(() => {\n%S\n})();", "(async function () {\n%S\n})();"],
        "exception": ["try {\n%S\n} finally {}"],
        "promise": ["Promise.resolve().then(() => {\n%S\n});"],
        "callback": ["setTimeout(() => {\n%S\n}, 1);", "[1].forEach(() => {\n%S\n});"],
    },
    loose_wrappers={
        "exception": ["try { throw 1 } catch {\n%S\n}", "try {\n%S\n} catch {}"],
        "promise": [
            "Promise.reject(1).then(null, () => {\n%S\n});",
            "Promise.resolve().then(() => { throw 1 }).catch(() => {\n%S\n});",
            "Promise.resolve().then(() => process.exit());\n%S",
            "(async () => { throw 1 })().catch(() => {});\n%S",
            "(async () => { try { await Promise.reject(1) } catch {}\n%S\n})();",
            "Promise.resolve({}).finally(() => {\n%S\n});",
        ],
        "callback": ["process.on('exit', () => {\n%S\n});", "fs.unlink('none', error => { if (error) {\n%S\n} });"],
        "for": [f"while (true) {{ if ({_UNDECIDED}) break; process.exit() }}\n%S", "{ out: { break out }\n}\n%S"],
        "if": ["if ([]) {\n%S\n}"],
    },
    failures=[
        "require('no-such-module');",
        "noSuchName;",
        "null.x;",
        "JSON.parse('{');",
        "fs.readFileSync('none');",
        f"if ({_UNDECIDED}) process.exit(1);",
    ],
    complete=lambda code: f"const fs = require('fs');\n{code}",
)
