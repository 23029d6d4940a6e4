"""Random texts. A word in capitals stands for a rule, whose choices are parted by ¦ or a line end."""

import re

_NAMES = re.compile(r"[A-Z]{3,}")
_DEEPEST = 4


class Grammar:
    def __init__(self, rules, recursive):
        self._choices = {name: re.split(r"¦|\n +", choices) for name, choices in rules.items()}
        self._recursive = re.compile(recursive)

    def expanded(self, random, rule, depth=0):
        choices = self._choices[rule]
        if depth >= _DEEPEST:
            choices = [each for each in choices if not self._recursive.search(each)] or choices
        return _NAMES.sub(lambda name: self.expanded(random, name[0], depth + 1), random.choice(choices))
