"""expect.py compiled|source MODULE EXPRESSION: the module loads so, and the expression over it, as m, is true."""

import importlib
import sys
from importlib.machinery import SourceFileLoader

how, name, expression = sys.argv[1:]
m = importlib.import_module(name)
assert isinstance(m.__loader__, SourceFileLoader) == (how == "source"), m.__loader__
assert eval(expression), expression
