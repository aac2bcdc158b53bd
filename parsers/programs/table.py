"""The programs that one row describes. `Row` explains the fields.

Beyond those, a built-in row may set `single_dash` (no clusters), `metadata` or `fills` (what happens to an operand),
`sees_ignored` (it does not read `.gitignore`), `ignore_file`, `skips_remote` (`host:path` is elsewhere) and
`output_unless` (options that turn its output into an input).
"""

from __future__ import annotations

from parsers.programs.row import Row

_PYTHON = ".py .pyi .ipynb"
_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro"
_STYLES = ".css .scss .less"
_WEB = f"{_SCRIPTS} {_STYLES} .json .jsonc .json5 .html .graphql .gql"
_DOCUMENTS = ".md .mdx .markdown"
_C = ".c .h .cc .cpp .cxx .hpp .hh .m .mm .proto .java .cs"
_RUFF = "--config --line-length --target-version --select --ignore --extend-select --output-format --cache-dir --stdin-filename --range --fixable --unfixable"
_RUFF_EXCLUDE = "--exclude --extend-exclude"
_BIOME = {"writes": "all", "default": ".", "kinds": _WEB, "when": "--write --fix --apply --apply-unsafe", "ignore_file": ".gitignore",
          "values": "--config-path --max-diagnostics --reporter --diagnostic-level --only --skip"}  # fmt: skip
_GO = {"writes": "all", "when": "-w", "kinds": ".go", "values": "-r -local -srcdir -lang -m", "single_dash": True, "sees_ignored": True}
_IMAGES = "-resize -quality -crop -rotate -format -density -background -gravity -extent -size -fill -font -pointsize"
_OPENSSL = {"output": "-out -keyout", "values": "-in -subj -days -newkey -key -pass -k", "single_dash": True}

# fmt: off
_ROWS = [
    # Formatters and fixers
    Row("ruff format", "a.py", "--check a.py", writes="all", default=".", kinds=_PYTHON, unless="--check --diff --stdin-filename", values=_RUFF, exclude=_RUFF_EXCLUDE),
    Row("ruff check", "--fix a.py", "a.py", writes="all", default=".", kinds=_PYTHON, when="--fix --fix-only --add-noqa", unless="--diff --no-fix --stdin-filename", values=_RUFF, output="-o|--output-file", exclude=_RUFF_EXCLUDE),
    Row("ruff", "--fix a.py", "rule E501", writes="all", kinds=_PYTHON, when="--fix", values=_RUFF),
    Row("black", "a.py", "--check a.py", writes="all", kinds=_PYTHON, unless="--check --diff -c|--code=", values="-l|--line-length -t|--target-version --config --include -W|--workers --line-ranges --required-version", exclude="--exclude --extend-exclude --force-exclude"),
    Row("isort", "a.py", "--check-only a.py", writes="all", kinds=".py .pyi", unless="-c|--check|--check-only --diff -d|--stdout --show-config --show-files", values="--profile -l|--line-length --settings-path|--sp --src -p|--project -m", exclude="-s|--skip --skip-glob|--sg --extend-skip", sees_ignored=True),
    Row("autopep8", "-i a.py", "a.py", writes="all", kinds=".py", when="-i|--in-place", values="--max-line-length --select --ignore -j", exclude="--exclude"),
    Row("autoflake", "-i a.py", "a.py", writes="all", kinds=".py", when="-i|--in-place", values="--imports", exclude="--exclude"),
    Row("yapf", "-i a.py", "-d a.py", writes="all", kinds=".py", when="-i|--in-place", values="--style -l|--lines", exclude="-e|--exclude"),
    Row("docformatter", "-i a.py", "a.py", writes="all", kinds=".py", when="-i|--in-place", values="--wrap-summaries --wrap-descriptions --config"),
    Row("pyupgrade", "--py311-plus a.py", "--py311-plus -", writes="all"),
    Row("prettier", "--write a.js", "--check a.js", writes="all", kinds=f"{_WEB} {_DOCUMENTS} .yaml .yml", when="-w|--write", values="--config --parser --ignore-path --plugin --log-level --print-width --tab-width --trailing-comma --stdin-filepath --cache-location --end-of-line", ignore_file=".prettierignore .gitignore"),
    Row("eslint", "--fix a.js", "a.js", writes="all", default=".", kinds=_SCRIPTS, when="--fix", unless="--fix-dry-run", values="-c|--config --ext -f|--format --rule --max-warnings --parser --plugin --fix-type --cache-location", output="-o|--output-file", exclude="--ignore-pattern", ignore_file=".eslintignore"),
    Row("oxlint", "--fix a.js", "a.js", writes="all", default=".", kinds=_SCRIPTS, when="--fix", values="-c|--config -D -A -W -f|--format", exclude="--ignore-pattern"),
    Row("biome format", "--write a.js", "a.js", **_BIOME),
    Row("biome check", "--write a.js", "a.js", **_BIOME),
    Row("biome lint", "--fix a.js", "a.js", **_BIOME),
    Row("stylelint", "--fix a.css", "a.css", writes="all", kinds=_STYLES, when="--fix", values="-c|--config -f|--formatter", output="-o|--output-file"),
    Row("dprint fmt", "a.js", "--stdin a.js", writes="all", default=".", kinds=f"{_WEB} {_DOCUMENTS} .toml", unless="--stdin", values="-c|--config", exclude="--excludes"),
    Row("markdownlint", "--fix a.md", "a.md", writes="all", kinds=_DOCUMENTS, when="-f|--fix", values="-c|--config", output="-o|--output", exclude="-i|--ignore"),
    Row("markdownlint-cli2", "--fix a.md", "a.md", writes="all", kinds=_DOCUMENTS, when="--fix", values="--config"),
    Row("mdformat", "a.md", "--check a.md", writes="all", kinds=".md", unless="--check", values="--wrap --end-of-line", exclude="--exclude"),
    Row("gofmt", "-w a.go", "-l a.go", **_GO),
    Row("goimports", "-w a.go", "-l a.go", **_GO),
    Row("gofumpt", "-w a.go", "-d a.go", **_GO),
    Row("golangci-lint run", "--fix a.go", "./...", writes="all", default=".", kinds=".go", when="--fix", values="-c|--config --timeout -E|--enable -D|--disable --build-tags --new-from-rev -j"),
    Row("golangci-lint fmt", "a.go", "--diff", writes="all", default=".", kinds=".go", unless="-d|--diff --stdin", values="-c|--config -E|--enable"),
    Row("rustfmt", "a.rs", "--check a.rs", writes="all", kinds=".rs", unless="--check --print-config=", values="--edition --config --config-path --emit --color"),
    Row("clang-format", "-i a.c", "a.c", writes="all", kinds=_C, when="-i", unless="-n|-dry-run", values="-style -assume-filename -lines", single_dash=True),
    Row("clang-tidy", "-fix a.c", "a.c", writes="all", kinds=_C, when="-fix -fix-errors", values="-p -checks -config", output="-export-fixes", single_dash=True),
    Row("shfmt", "-w a.sh", "-d a.sh", writes="all", kinds=".sh .bash", when="-w|-write", values="-i|-indent -ln|-language-dialect", single_dash=True),
    Row("stylua", "a.lua", "--check a.lua", writes="all", kinds=".lua", unless="-c|--check", values="-f|--config-path -g|--glob"),
    Row("taplo fmt", "a.toml", "--check a.toml", writes="all", default=".", kinds=".toml", unless="--check", values="-c|--config -o|--option"),
    Row("terraform fmt", "a.tf", "-check", writes="all", default=".", kinds=".tf .tfvars", unless="-check", single_dash=True),
    Row("rubocop", "-a a.rb", "a.rb", writes="all", default=".", kinds=".rb .rake .gemspec", when="-a|--autocorrect|--auto-correct -A|--autocorrect-all -x|--fix-layout", values="-c|--config --only --except -f|--format", output="-o|--out"),
    Row("swiftformat", "a.swift", "--lint a.swift", writes="all", kinds=".swift", unless="--lint --dryrun", values="--config --swiftversion", exclude="--exclude"),
    Row("ktlint", "-F a.kt", "a.kt", writes="all", default=".", kinds=".kt .kts", when="-F|--format"),
    Row("google-java-format", "-i a.java", "a.java", writes="all", when="-i|-r|--replace"),
    Row("dart format", "a.dart", "-o none a.dart", writes="all", kinds=".dart", unless="-o|--output=", values="-l|--line-length"),
    Row("zig fmt", "a.zig", "--check a.zig", writes="all", kinds=".zig", unless="--check --stdin"),
    Row("mix format", "a.ex", "--check-formatted", writes="all", default=".", kinds=".ex .exs", unless="--check-formatted --dry-run"),
    Row("buf format", "-w a.proto", "a.proto", writes="all", default=".", kinds=".proto", when="-w|--write", output="-o|--output"),
    Row("sqlfluff fix", "a.sql", "-", writes="all", default=".", kinds=".sql", values="-d|--dialect -r|--rules --config"),
    Row("codespell", "-w a.md", "a.md", writes="all", default=".", when="-w|--write-changes", values="-L -I -D -q", exclude="-S|--skip"),
    Row("typos", "-w a.md", "a.md", writes="all", default=".", when="-w|--write-changes", values="-c|--config --format", exclude="--exclude"),
    Row("ast-grep", "-p a -r b -U a.js", "-p a -r b a.js", writes="all", default=".", when="-U|--update-all", values="-p|--pattern -r|--rewrite -l|--lang -c|--config"),
    # Editors of text and data
    Row("yq", "-i .a=1 a.yaml", ".a a.yaml", writes="rest", when="-i|--inplace|--in-place", values="-o|--output-format -p|--input-format -I|--indent --arg=="),
    Row("yq eval", "-i .a=1 a.yaml", ".a a.yaml", writes="rest", when="-i|--inplace", values="-o|--output-format -p|--input-format -I|--indent"),
    Row("yq e", "-i .a=1 a.yaml", ".a a.yaml", writes="rest", when="-i|--inplace", values="-o|--output-format -p|--input-format -I|--indent"),
    Row("yq eval-all", "-i .a=1 a.yaml", ".a a.yaml", writes="second", when="-i|--inplace", values="-o|--output-format -p|--input-format -I|--indent"),
    Row("sd", "old new a.txt", "-p old new a.txt", writes="after two", unless="-p|--preview", values="-f|--flags -n|--max-replacements"),
    Row("dos2unix", "a.txt", "-i a.txt", writes="all", unless="-i|--info -O|--to-stdout -n|--newfile", values="-c|--convmode"),
    Row("dos2unix -n", "a.txt out", "", writes="second"),
    Row("unix2dos -n", "a.txt out", "", writes="second"),
    Row("unix2dos", "a.txt", "-i a.txt", writes="all", unless="-i|--info -O|--to-stdout -n|--newfile", values="-c|--convmode"),
    Row("recode", "l1..u8 a.txt", "l1..u8", writes="rest"),
    Row("iconv", "-f l1 -t utf8 -o out a.txt", "-f l1 -t utf8 a.txt", values="-f|--from-code -t|--to-code", output="-o|--output"),
    Row("xmllint", "--output out a.xml", "--noout a.xml", output="-o|-output", values="-xpath -schema", single_dash=True),
    Row("xmlstarlet ed", "-L -d /a a.xml", "-d /a a.xml", writes="all", when="-L|--inplace", values="-d -u -v -s -i -a -t -n -r -x -N"),
    Row("xsltproc", "-o out a.xsl a.xml", "a.xsl a.xml", output="-o|--output"),
    Row("json.tool", "a.json out", "a.json", writes="second", values="--indent"),
    Row("pandoc", "a.md -o out.html", "a.md", output="-o|--output --log", output_folder="--extract-media", values="-f|--from -t|--to -V -M"),
    Row("pdftotext", "a.pdf out", "a.pdf -", writes="second", values="-f -l -enc", single_dash=True),
    # Small utilities
    Row("truncate", "-s 0 a.txt", "-s 0", writes="all", values="-s|--size -r|--reference"),
    Row("shred", "-u a.txt", "-", writes="all", values="-n|--iterations -s|--size --random-source"),
    Row("fallocate", "-l 1M out", "-l 1M", writes="all", values="-l|--length -o|--offset"),
    Row("mkfifo", "out", "-m 600", writes="all", values="-m|--mode"),
    Row("mknod", "out p", "-m 600", writes="first", values="-m|--mode"),
    Row("setfacl", "-m u:a:r a.txt", "--test -m u:a:r a.txt", writes="all", metadata=True, unless="--test", values="-m|--modify -x|--remove --set -M -X"),
    Row("setfattr", "-n user.a -v 1 a.txt", "-n user.a", writes="all", metadata=True, values="-n|--name -v|--value -x|--remove"),
    Row("xattr", "-c a.txt", "-l a.txt", writes="all", metadata=True, when="-w== -d= -c"),
    Row("shuf", "-o out a.txt", "a.txt", output="-o|--output", values="-n|--head-count -i|--input-range"),
    Row("base64", "-i a.txt -o out", "-d a.txt", output="-o|--output", values="-w|--wrap -b"),
    Row("xxd", "-r a.txt out", "a.txt", writes="second", values="-c|-cols -g -l|-len -s|-seek -o -n", single_dash=True),
    Row("tree", "-o out", "-L 2", output="-o", values="-L -I -P -H -T"),
    Row("less", "-o out", "a.txt", output="-o|--log-file -O|--LOG-FILE"),
    Row("file", "-C -m a.txt", "a.txt", when="-C|--compile", files="magic.mgc", values="-m|--magic-file -f -F -e"),
    Row("sdiff", "-o out a.txt a.md", "a.txt a.md", output="-o|--output", values="-w|--width"),
    Row("ditto", "a.txt out", "-h", writes="last", fills=True),
    Row("ar rcs", "out.a a.o", "", writes="first"),
    Row("strip", "a.out", "-V", writes="all", unless="-o=", output="-o", values="-R -K -N"),
    Row("history", "-w out", "5", writes="first", when="-w -a"),
    # Keys and signatures
    Row("openssl", "rand -out out 8", "rand -hex 8", **_OPENSSL),
    Row("ssh-keygen", "-t ed25519 -f out", "-l -f a.txt", values="-t -b -C -N -P -E -I -n -V", output_unless="-l -y -F -e -i -L -B -Y -Q", output="-f"),
    Row("gpg", "-o out -d a.txt", "--verify a.txt", output="-o|--output", values="-r|--recipient -u|--local-user", opaque=True),
    Row("age", "-o out a.txt", "-d a.txt", output="-o|--output", values="-r -R -i"),
    Row("sops", "-e -i a.yaml", "-d a.yaml", writes="all", when="-i|--in-place", output="--output", values="--age --pgp --config --input-type --output-type"),
    # Pictures and media
    Row("convert", "a.png out.jpg", "-version", writes="last", values=_IMAGES, single_dash=True),
    Row("magick", "a.png out.jpg", "-version", writes="last", values=_IMAGES, single_dash=True),
    Row("magick identify", "-write out a.png", "a.png", output="-write", single_dash=True),
    Row("mogrify", "-resize 50% a.png", "-version", writes="all", values=_IMAGES, output_folder="-path", unless="-path=", single_dash=True),
    Row("sips", "-Z 64 a.png", "-g pixelWidth a.png", writes="all", unless="-g|--getProperty= -o|--out=", output="-o|--out", values="-s|--setProperty== -z== -c== -p== -Z -r -f --resampleWidth --resampleHeight --cropOffset=="),
    Row("ffmpeg", "-i a.mp4 out.gif", "-i a.mp4", writes="all", values="-i -f -t -ss -to -r -s -vf -af -c -c:v -c:a -b:v -b:a -crf -preset -map -loglevel -v -pix_fmt -filter_complex -frames:v", single_dash=True),
    Row("optipng", "a.png", "-simulate a.png", writes="all", unless="-simulate -out= -dir=", output="-out", output_folder="-dir", single_dash=True),
    Row("cwebp", "a.png -o out.webp", "a.png", output="-o", values="-q", single_dash=True),
    Row("rsvg-convert", "a.svg -o out.png", "a.svg", output="-o|--output", values="-w -h -f"),
    Row("dot", "-Tsvg -o out.svg a.dot", "-Tsvg a.dot", output="-o", values="-T -G -N -E -K"),
    Row("mmdc", "-i a.mmd -o out.svg", "-h", output="-o|--output", values="-i|--input"),
    # Builders and runners, of which only the named outputs can be read
    Row("rustc", "a.rs -o out", "--print cfg", output="-o", output_folder="--out-dir", opaque=True),
    Row("javac", "-d out A.java", "-version", output_folder="-d", single_dash=True, opaque=True),
    Row("esbuild", "a.js --outfile=out.js", "a.js", output="--outfile --metafile", output_folder="--outdir"),
    Row("protoc", "--go_out=out a.proto", "--decode_raw", output="-o|--descriptor_set_out", output_folder="--go_out --python_out --java_out --cpp_out --js_out --grpc_out --go-grpc_out", opaque=True),
    Row("sphinx-build", "-b html a out", "-h", writes="second", fills=True, values="-b|--builder -M -d -c -D -A -t -j", output="-w", opaque=True),
    Row("cmake", "-B out", "--build .", output_folder="-B", values="-S -D -G", opaque=True),
    Row("pytest", "--junitxml=out.xml", "-q", output="--junitxml|--junit-xml --html --report-log --log-file", output_folder="--basetemp", values="-k -m -p -c -o -W -n", opaque=True),
    Row("coverage xml", "-o out.xml", "-o -", output="-o", opaque=True),
    Row("pip-compile", "-o out.txt", "--dry-run", output="-o|--output-file", opaque=True),
    Row("mypy", "--junit-xml out.xml a.py", "a.py", output="--junit-xml", output_folder="--html-report --txt-report"),
    Row("flake8", "--output-file out a.py", "a.py", output="--output-file"),
    Row("pylint", "--output out a.py", "a.py", output="--output"),
    Row("pg_dump", "-f out.sql db", "db", output="-f|--file", values="-h -p -U -d -t -n -F"),
    Row("mysqldump", "-r out.sql db", "db", output="-r|--result-file", values="-h -u -P"),
    Row("docker save", "-o out.tar image", "image", output="-o|--output"),
    Row("docker export", "-o out.tar box", "box", output="-o|--output"),
    Row("docker cp", "box:/a out", "a.txt box:/a", writes="last", skips_remote=True),
    Row("kubectl cp", "pod:/a out", "a.txt pod:/a", writes="last", skips_remote=True, values="-n|--namespace -c|--container"),
]
# fmt: on

ROWS = {row.name: row for row in _ROWS}
