"""In which part of a profile's file a place is."""

from profile_compiler.diagnostics import Place


def is_for_one_agent(place: Place) -> bool:
    return place.path[:1] == ("agents",)


def is_in_environment(place: Place) -> bool:
    inner = place.path[2:] if is_for_one_agent(place) else place.path
    return inner[:1] == ("environments",)
