"""Random CEL with every standard function, over values on which JavaScript and Python differ."""

from helpers.grammar import Grammar

PARAMETERS = {"n": {"types": ["integer"]}, "ratio": {"types": ["number"]}, "text": {"types": ["string"]}}
PARAMS = {
    "n": 7,
    "ratio": 4,
    "text": "Straße",
    "odd": {"b": 1, "10": 2.0, "9": [2**53 + 1], "__proto__": None},
}
CONTEXT = {"n": 3, "half": 0.5, "tier": "pro", "none": None, "tags": ["a", 1], "deep": {"a": {"b": True}}}
CALLER = {"user": "ü\U0001f600", "company": None, "context": CONTEXT}
NOW = "2031-03-30T00:59:59.250Z"

_RULES = {
    "INT": """0¦1¦2¦-7¦params.n¦context.n¦9007199254740993¦9223372036854775807¦(INT SIGN INT)¦(INT SIGN INT)
        (INT % INT)¦-(INT)¦int(DOUBLE)¦int(TEXT)¦int(UINT)¦int(TIME)¦size(TEXT)¦size(LIST)¦MAP.size()
        size(BYTES)¦TIME.FIELD()¦TIME.FIELD(ZONE)¦SPAN.PART()""",
    "UINT": "0u¦3u¦18446744073709551615u¦uint(INT)¦uint(DOUBLE)¦uint(TEXT)¦(UINT SIGN UINT)",
    "DOUBLE": """0.0¦2.0¦0.1¦-2.5¦1e21¦1e-7¦123456789.0¦1e308¦params.ratio¦context.half¦(DOUBLE SIGN DOUBLE)
        (DOUBLE SIGN DOUBLE)¦-(DOUBLE)¦double(INT)¦double(UINT)¦double(TEXT)""",
    "SIGN": "+¦-¦*¦/",
    "TEXT": """''¦'a'¦'12'¦' -1.5e3'¦'true'¦'none'¦'\U0001f600'¦'\uff5e'¦'a\\nB'¦r'\\d'
        '\\u00e9\\x41'¦params.text¦user¦env
        context.tier¦(TEXT + TEXT)¦string(INT)¦string(DOUBLE)¦string(UINT)¦string(BOOL)¦string(BYTES)
        string(TIME)¦string(SPAN)""",
    "BYTES": "b''¦b'a'¦b'\\xff'¦b'\\xef\\xbb\\xbfa'¦bytes(TEXT)¦(BYTES + BYTES)",
    "PATTERN": r"'^a'¦'(?i)S'¦'^.$'¦r'\d+$'¦r'^\w*$'¦r'\pL'¦'[[:alpha:]]'¦'a$'¦'(?=a)'¦r'\b'¦TEXT",
    "TIME": """now¦now¦timestamp('2024-02-29T23:30:00.5+01:00')¦timestamp('0001-01-01T00:00:00Z')
        timestamp(INT)
        timestamp('1969-12-31T23:59:59.999999999Z')¦timestamp(TEXT)¦(TIME + SPAN)¦(TIME - SPAN)
        (SPAN + TIME)""",
    "SPAN": """duration('90m')¦duration('-1.5s')¦duration('1h2m3.004s')¦duration('0')¦duration('1ns')
        duration('100000h')¦duration('.5m1.us')¦duration('1µs')¦duration(TEXT)¦(TIME - TIME)
        (SPAN + SPAN)¦(SPAN - SPAN)""",
    "PART": "getHours¦getMinutes¦getSeconds¦getMilliseconds",
    "FIELD": "PART¦getFullYear¦getMonth¦getDate¦getDayOfMonth¦getDayOfWeek¦getDayOfYear",
    "ZONE": "'Europe/Paris'¦'America/St_Johns'¦'+05:30'¦'-00:30'¦'europe/paris'¦'Mars'¦''",
    "LIST": "[]¦[ANY]¦[ANY, ANY]¦context.tags¦(LIST + LIST)",
    "MAP": "{}¦params.odd¦context.deep¦{TEXT: ANY, 'k': ANY}¦{'z': 1, '10': 2, '9': 3}¦{INT: ANY}",
    "ORDER": "<¦<=¦>¦>=¦==¦!=",
    "BOOL": """true¦false¦!BOOL¦(BOOL && BOOL)¦(BOOL || BOOL)¦(INT ORDER INT)¦(DOUBLE ORDER DOUBLE)
        (TEXT ORDER TEXT)
        (TIME ORDER TIME)¦(SPAN ORDER SPAN)¦(BYTES ORDER BYTES)¦(dyn(ANY) ORDER dyn(ANY))
        (dyn(INT) ORDER DOUBLE)
        (dyn(ANY) in LIST)¦(dyn(ANY) in MAP)¦(TEXT in context)¦has(dyn(ANY).a)¦has(MAP.b)
        TEXT.contains(TEXT)¦TEXT.startsWith(TEXT)
        TEXT.endsWith(TEXT)¦TEXT.matches(PATTERN)¦matches(TEXT, PATTERN)¦bool(TEXT)¦(type(ANY) == type(ANY))
        context.lost""",
    "ANY": """INT¦INT¦UINT¦DOUBLE¦DOUBLE¦TEXT¦TEXT¦BOOL¦BOOL¦BOOL¦LIST¦MAP¦null¦company¦context.none
        LIST[INT]¦MAP[TEXT]¦MAP.a¦dyn(MAP)[dyn(ANY)]¦dyn(LIST)[dyn(ANY)]¦(BOOL ? dyn(ANY) : dyn(ANY))
        (dyn(ANY) SIGN dyn(ANY))""",
}
_GRAMMAR = Grammar(_RULES, recursive="ANY|INT|DOUBLE|TEXT|BYTES|TIME|SPAN|LIST|MAP|BOOL")


def random_expression(random):
    """A third are conditions, which start with a space, and read no parameter."""
    if random.random() < 1 / 3:
        return " " + _GRAMMAR.expanded(random, "BOOL").replace("params.", "context.")
    return _GRAMMAR.expanded(random, "ANY")
