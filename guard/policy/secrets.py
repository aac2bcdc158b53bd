"""Tell credentials by their names."""

from __future__ import annotations

import re

# Reads a path, or an ignore pattern, in which `*` stands for itself. It is compiled only when it is first needed.
_SECRET = r"""(?ix)
    secret | credential | \bcreds\b | passw(or)?d | private.?key | service.?account | api.?key | master.?key
    | kubeconfig | vault | firebase.?admin | google-?services?
    | \.env\b(?!/) | \.tfvars | \.tfstate | wp-config | \.publishsettings
    | (^|[/*.])(env[.*]|envrc|flaskenv|dev\.vars|renviron|pgpass|my\.cnf|htpasswd|s3cfg|boto|dockercfg|authinfo)
    | (^|[/*._])(npm|pypi|net|terraform|sentrycli|yarn|databricks)(\.?rc|cfg)\*?$
    | (^|[/*._-])(auth|oauth|tokens?|cookies|keystore|signing|key)(\*|\.(json|toml|ya?ml|txt|properties|pickle))$
    | (^|[/*._-])token$ | \.(pem|key|p8|p12|pfx|jks|keystore|gpg|ppk|kdbx|ovpn|crt|cer|mobileprovision|snk)\*?$
    | (^|/)(id_[a-z0-9]+\*?$ | \.?(ssh|aws|azure|gcloud|kube|gnupg|keys|certs)(/\**)?$ | \.(ssh|aws|kube|gnupg|auth)/)
    """
_TEMPLATE = r"(?i)[._-](example|sample|template|dist)([.-]\w+)?$"
SOURCE_CODE = tuple(".py .js .jsx .ts .tsx .vue .go .rs .java .kt .rb .c .h .cc .cpp .cs .swift .md .html".split())


def names_a_secret(pattern: str) -> bool:
    """Whether an ignore or policy pattern is there for credentials."""
    return re.search(_SECRET, pattern) is not None and re.search(_TEMPLATE, pattern) is None


def is_secret_file(path: str) -> bool:
    """Whether a file's name, or that of its folder, says that it holds credentials. `secrets.py` is only code."""
    folder, _, name = path.rpartition("/")
    if name.endswith(SOURCE_CODE) or re.search(_TEMPLATE, name):
        return False
    above = folder.rpartition("/")[2]
    return names_a_secret(name) or above in (".ssh", ".aws", ".kube", ".gnupg", ".docker", "secrets", ".secrets")
