"""Whether what follows "the password is" is the password, or only says something about it."""

import re

_WORDS = """
    a an the this that these those it its my your our his her their mine yours i you we they he she
    is are was be been has have had do does can will should must and or but if as so not no yes
    in on at of to by for from with under inside below above over up down out off here there near
    too very also only just still now never always often again once today tomorrow yesterday soon
    what which where when how why who same different other another such some any all both each one
    something nothing anything everything whatever none null nil true false undefined tbd todo n/a
    weak weaker strong stronger long longer short shorter simple easy easier hard harder tough
    wrong right correct incorrect valid invalid good great bad better worse best fine ok okay
    safe unsafe secure insecure secret private public personal confidential unique random complex
    new old stale fresh blank empty unknown known lost gone forgotten stolen broken hidden shown
    set unset reset sent kept given written taken due ready mandatory necessary optional temporary
    permanent default common standard similar identical obvious important critical essential key
    numeric alphanumeric lowercase uppercase plaintext plain clear dumb stupid weird crazy awful
    garbage trash rubbish junk crap history toast overdue nonsense gibberish
    lame funny tricky risky perfect enough incomplete absent present current out-of-date elsewhere
    nowhere anywhere upstairs downstairs wide somewhere
    online offline local dead str string text int integer number boolean varchar auto
    password passwd pass pwd bcrypt scrypt argon bitwarden lastpass keepass keychain vault
"""
_ORDINARY = frozenset(_WORDS.split())
# The only values that are not taken for a password in an assignment such as password=null.
NO_VALUE = re.compile(
    r"(?i)null|none|nil|true|false|yes|undefined|unknown|unset|not set|n/a|tbd|str|string|password"
    r"|required|optional|hidden|redacted|masked|changed|expired|forgotten|hashed"
    r"|必填项?|未[设設]置"
)
_DESCRIPTIVE = re.compile(r"[a-z-]{2,}(?:ed|ing|[ai]ble|ly|ive|ous|ful|less|ical|ant|ent|proof)")
_REFERENCE = re.compile(
    r"\$[A-Z_]+|\$\w*(?:pass|word|key|token)|\$?\{.*\}|\$\(.*|<.*>"  # filled in later
    r"|%\w+%|%\(?\w*\)?s|\[[A-Za-z_]+\d?\]"
    r"|[*xX•.…_?#-]+|(?i:(?:your|my)[_-](?:\w+[_-])?(?:key|token|password|secret)(?:[_-]here)?)"
    r"|(?:new|old|user|hashed|raw|access|refresh|auth|api)_(?:key|token|password)(?:_[a-z]+)?"
    r"|(?:[A-Z][A-Z0-9]*_)+(?:KEY|TOKEN|SECRET|PASSWORD|PASS|PWD)"  # an environment variable
    r"|[A-Za-z_.]++[(\[](?:['\"].*|\))?|[a-z]+[_.][\w.]++\(.*"  # code that fetches it
    r"|(?:os|process|settings|self|config|env|request)\..+|[a-z_]+\.\w*(?:password|token|key)"
    r"|(?:~|\.\.?|/[a-z]+)/.*|/[a-z]+|[A-Z]:\\.*|\w+://.*"  # a path or an address
    r"|[\w./-]+\.(?:txt|json|ya?ml|env|pem|key|md|kdbx|conf|xlsx?|docx?)"
    r"|(?i:1password|keepass\w*|(?:sha|aes|rsa|md|sm|base|utf|argon|wpa|pbkdf|oauth)-?\d{1,4}"
    r"(?:id|-[a-z]+)?|ed25519|\d+-(?:digit|char|character|bit|byte|letter|minute|hour|day)s?)"
    r"|\d{4}-\d\d-\d\d"
)
_RANDOM = re.compile(r"[A-Za-z][!@#$%^&*_]*\d|\d[A-Za-z]|[a-z][A-Z]{2}|\d{6}")
_COMPOUND = re.compile(r"\d+[a-z]{4,}|(?:\w{1,8}-)?[A-Za-z]{5,}(?:-\w{1,4}|\d's)?")
_VERSION = re.compile(r"(?:[a-z]{0,5}|[A-Z]{1,5}|[A-Z][a-z]{1,4})\d{1,4}[A-Za-z]{0,2}")
_PLAIN_WORD = re.compile(r"(?!.*(?i:[^aeiouy]{5}))(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,6})")
# Words that people put in secrets that they make up. A value that has one is not just a name.
_OF_A_SECRET = re.compile(r"(?i)secret|pass|pwd|tok|key|auth|admin|root|prod|live|test|^[sp]k[-_]")
_NOT_A_WORD = re.compile(r"[^A-Za-z'/,.!?-]|[a-z][A-Z]|[!?][A-Za-z]")


def is_reference(value: str) -> bool:
    """A variable, a template, a path or the name of a technique: not the secret itself."""
    return "\0" in value or _REFERENCE.fullmatch(value) is not None  # \0: a blanked mask


def looks_random(value: str) -> bool:
    return _RANDOM.search(value) is not None


def is_compound(value: str) -> bool:
    """Words with a figure in them, such as "10000hours" or "Vitamin-B12"."""
    return len(value) < 20 and _COMPOUND.fullmatch(value) is not None


def is_no_word(value: str) -> bool:
    return _NOT_A_WORD.search(value) is not None


def is_ordinary(word: str) -> bool:
    """Whether a word is likelier to describe a password than to be one."""
    word = word.lower().rstrip("!?")
    if word.endswith("'s"):
        return True
    parts = re.split("[-/']", word)
    return word in _ORDINARY or any(p in _ORDINARY or _DESCRIPTIVE.fullmatch(p) for p in parts)


def is_name(value: str) -> bool:
    """Words and version numbers joined as programmers name things, such as "cl100k_base"."""
    pieces = re.split(r"[-_./]", value)
    words = [piece for piece in pieces if not _VERSION.fullmatch(piece)]
    return (
        len(pieces) > 1
        and all(_PLAIN_WORD.fullmatch(word) for word in words)
        and any(re.search("[g-zG-Z]", word) for word in words)  # or it could be hexadecimal
        and not _OF_A_SECRET.search(value)
    )
