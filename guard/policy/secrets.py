"""Tell credentials by their names."""

from __future__ import annotations

import re

# Each row has words, and the expressions that must stand before and after one of them. The rows read a path, or an
# ignore pattern, in which `*` stands for itself. Only a row whose word is there is compiled, since every block asks.
_SECRETS = (
    ("", "secret credential passwd password kubeconfig vault wp-config .tfvars .tfstate .publishsettings", ""),
    (r"\b", "creds", r"\b"),
    ("", "private api master", ".?key"),
    ("", "service", ".?account"),
    ("", "firebase", ".?admin"),
    ("", "google", "-?service"),
    ("", ".env", r"\b(?!/)"),
    (
        "(^|[/*.])",
        "env. env* envrc flaskenv dev.vars renviron pgpass my.cnf htpasswd s3cfg boto dockercfg authinfo",
        "",
    ),
    ("(^|[/*._])", "npm pypi net terraform sentrycli yarn databricks", r"(\.?rc|cfg)\*?$"),
    (
        "(^|[/*._-])",
        "auth oauth token tokens cookies keystore signing key",
        r"(\*|\.(json|toml|ya?ml|txt|properties|pickle))$",
    ),
    ("(^|[/*._-])", "token", "$"),
    ("", ".pem .key .p8 .p12 .pfx .jks .keystore .gpg .ppk .kdbx .ovpn .crt .cer .mobileprovision .snk", r"\*?$"),
    ("(^|/)", "id_", r"[a-z0-9]+\*?$"),
    (r"(^|/)\.?", "ssh aws azure gcloud kube gnupg keys certs", r"(/\**)?$"),
    ("(^|/)", ".ssh/ .aws/ .kube/ .gnupg/ .auth/", ""),
)
_TEMPLATE = r"(?i)[._-](example|sample|template|dist)([.-]\w+)?$"
SOURCE_CODE = tuple(".py .js .jsx .ts .tsx .vue .go .rs .java .kt .rb .c .h .cc .cpp .cs .swift .md .html".split())


def is_template(name: str) -> bool:
    return re.search(_TEMPLATE, name) is not None


def names_a_secret(pattern: str) -> bool:
    """Whether an ignore or policy pattern is there for credentials."""
    text = pattern.lower()
    for before, words, after in _SECRETS:
        if any(word in text and re.search(before + re.escape(word) + after, text) for word in words.split()):
            return not is_template(text)
    return False


def is_secret_file(path: str) -> bool:
    """Whether a file's name, or that of its folder, says that it holds credentials. `secrets.py` is only code."""
    folder, _, name = path.rpartition("/")
    if name.endswith(SOURCE_CODE):
        return False
    if folder.rpartition("/")[2] in (".ssh", ".aws", ".kube", ".gnupg", ".docker", "secrets", ".secrets"):
        return not is_template(name)
    return names_a_secret(name)
