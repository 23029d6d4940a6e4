"""Random Jinja, mostly with the right types, over values on which JavaScript and Python differ."""

from helpers.grammar import Grammar

DATA = {
    "brand": "Acme",
    "vip": True,
    "nothing": None,
    "n": 7,
    "price": 19.995,
    "whole": 2.0,
    "big": 2**63 + 1,
    "numbers": [0.5, 2.5, -0.0, 1e21, 1e-7, 2.675, -3, 1.0],
    "langs": ["en", "de", "fr"],
    "limits": {"turns": 5, "cost": 0.5},
    "odd": {"b": 1, "10": 2, "9": 3.0, "__proto__": 4, "\U0001f600": 5, "\uff5e": 6},
    "tools": [
        {"name": "search", "on": True, "cost": 1, "about": "Web"},
        {"name": "crm", "on": False, "cost": 2},
    ],
    "text": " the customer's well-known question is here ",
    "lines": "a\n\nb\r\n\x0cc\u2028",
    "emoji": "\U0001f600é",
    "signs": ["\U0001f600", "\uff5e", "ßa", "İx", "ΟΔΟΣ ΑΣ", "\xa0a\ufeff", "\x1f\x7f\u200d", "a'\"", ""],
    "html": "<b>a & b's/</b>",
}
_RULES = {
    "SMALL": "0¦1¦2¦3¦5¦-1¦-2¦n",
    "FLAG": "true¦false",
    "PART": "''¦'a'¦' '¦'e'¦'\\n'¦'\U0001f600'¦'er'¦'$&'",
    "TEXT": """brand¦text¦lines¦emoji¦html¦PART¦signs[SMALL]¦'-12'¦'1.50'¦'aaa a'
        (TEXT | TEXTFILTER)¦(TEXT | TEXTFILTER)¦TEXT.TEXTMETHOD¦TEXT.TEXTMETHOD¦(TEXT ~ ANY)¦(TEXT + TEXT)
        TEXT[SLICE]¦(TEXT * SMALL)¦(LIST | join(PART))¦(ANY | string)¦((ANY | tojson) ~ '')¦PART.join(TEXTS)
        ('PERCENT' % NUMBER)¦('%s %r' | format(ANY, ANY))¦'{:LAYOUT}'.format(NUMBER)
        '{:^6.3}{}'.format(TEXT, ANY)""",
    "TEXTFILTER": """upper¦lower¦title¦capitalize¦trim¦trim(PART)¦reverse¦center(SMALL + 9)¦urlencode¦string
        indent(SMALL, FLAG, FLAG)¦indent(PART)¦truncate(SMALL + 9, FLAG)¦truncate(n, end=PART, leeway=0)
        replace(PART, PART)¦replace(PART, TEXT, SMALL)¦default(PART, FLAG)¦first¦last""",
    "TEXTMETHOD": """title()¦capitalize()¦casefold()¦strip()¦lstrip(PART)¦rstrip(PART)¦center(SMALL + 6, '*')
        ljust(SMALL)¦rjust(n, '0')¦zfill(n)¦replace(PART, PART, SMALL)¦removeprefix(PART)
        removesuffix(PART)""",
    "PERCENT": "%d¦%5s¦%.0f¦%.2f¦%+08.1f¦%-4d|¦% d¦%f",
    "LAYOUT": "¦,¦.0f¦.1f¦,.2f¦>8¦+.1%¦07.2f¦_<6d¦^9",
    "SLICE": "SMALL:¦:SMALL¦SMALL:SMALL¦::SMALL¦SMALL::-1¦SMALL:SMALL:SMALL",
    "NUMBER": """SMALL¦price¦whole¦big¦numbers[SMALL]¦0.125¦vip¦(NUMBER SIGN NUMBER)
        (NUMBER SIGN NUMBER)¦(-NUMBER)
        (NUMBER | round)¦(NUMBER | round(2))¦(NUMBER | round(1, 'ceil'))¦(NUMBER | abs)¦(ANY | int)
        (ANY | float)
        (LIST | length)¦(TEXT | length)¦(TEXT | wordcount)¦TEXT.find(PART)¦TEXT.rfind(PART)¦TEXT.count(PART)
        (n ** 3)¦([n, NUMBER] | sum)¦LIST.count(ANY)""",
    "SIGN": "+¦-¦*¦/¦//¦%",
    "TEXTS": """langs¦signs¦(odd | list)¦TEXT.split()¦TEXT.split(PART, SMALL)¦TEXT.rsplit(none, SMALL)
        (TEXT | list)
        TEXT.rsplit(PART, SMALL)¦TEXT.splitlines(FLAG)¦(TEXTS | map('upper') | list)
        (TEXTS | sort(FLAG, FLAG))""",
    "LIST": """TEXTS¦TEXTS¦numbers¦tools¦[ANY, ANY]¦[]¦(LIST + LIST)¦LIST[SLICE]¦(LIST | LISTFILTER | list)
        (LIST | LISTFILTER | list)¦(MAP | dictsort(FLAG))¦(MAP.values() | list)
        (range(SMALL, SMALL) | list)""",
    "LISTFILTER": "sort¦unique¦reverse¦select¦reject('TEST')¦batch(2)¦slice(2, 0)¦map('string')¦groupby(0)",
    "MAP": "limits¦odd¦tools[0]¦{TEXT: ANY, 'k': ANY}¦dict(MAP, turns=ANY)¦{SMALL: 1, true: 2}",
    "TEST": "defined¦none¦string¦number¦integer¦float¦mapping¦sequence¦iterable¦odd¦lower¦upper¦true¦boolean",
    "BOOL": """vip¦(ANY is TEST)¦(ANY is not TEST)¦(ANY == ANY)¦(NUMBER <= NUMBER)¦(TEXT < TEXT)¦(LIST > LIST)
        (ANY in LIST)¦(PART not in TEXT)¦(TEXT in MAP)¦(not ANY)¦TEXT.startswith(PART)¦TEXT.isalpha()
        TEXT.isdigit()¦TEXT.isspace()¦TEXT.isalnum()""",
    "ANY": """TEXT¦TEXT¦NUMBER¦NUMBER¦LIST¦MAP¦BOOL¦nothing¦x¦(ANY or ANY)¦(ANY and ANY)
        (ANY if BOOL else ANY)
        (LIST | first)¦(LIST | max)¦LIST[SMALL]¦MAP.get(TEXT)¦(MAP[TEXT] | default(0))¦TEXT.partition(PART)
        TEXT.rpartition(PART)¦(ANY | tojson(SMALL))¦(TEXT | e)¦(ANY | TEXTFILTER)¦(ANY if BOOL)""",
    "TRIM": "¦¦-",
    "NAME": "x¦n¦brand",
    "BODY": """{{TRIM ANY TRIM}}¦{{ TEXT }}¦{{ NUMBER }}¦{{ LIST }}¦{{ NAME | default('?') }}
        BODY ⏎ BODY¦BODY.BODY
        {%TRIM if ANY TRIM%} BODY⏎{% else %}BODY {%TRIM endif TRIM%}⏎¦{% set NAME = SMALL %}BODY
        BODY{% set NAME = 1 %}
        {% for x in LIST if BOOL %}{{ loop.index }}{{ loop.last }}BODY{% else %}BODY{% endfor %}
        {% with NAME = 2 %}BODY{% endwith %}¦{% set x %}BODY{% endset %}BODY
        {% filter upper %}BODY{% endfilter %}
        {% macro m(x=1) %}BODY{% endmacro %}{{ m() }}BODY{{ m(ANY) }}¦ {#TRIM a TRIM#} BODY""",
}
_GRAMMAR = Grammar(_RULES, recursive="BODY|ANY|TEXT|NUMBER|LIST|MAP")


def random_template(random):
    return _GRAMMAR.expanded(random, "BODY").replace("⏎", "\n")
