import sys

from helpers.repository import PROJECT

# The benchmark is run from the checkout, and is not installed.
sys.path.insert(0, str(PROJECT))
