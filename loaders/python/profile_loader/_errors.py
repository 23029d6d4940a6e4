"""What the loader raises."""


class ProfileError(Exception):
    """The base of every error that the loader raises."""


class BundleError(ProfileError):
    """The bundle is missing, damaged, too new, or not the one asked for."""


class ProfileNotFound(ProfileError):
    """No profile that this caller can see has that id, slug or name."""


class ProfileUnavailable(ProfileError):
    """The profile is switched off or expired, or the caller's company is not served."""


class DataError(ProfileError):
    """The caller's arguments cannot be used."""


class SecretError(ProfileError):
    """A secret is unknown or cannot be decrypted. The message never holds a value."""


class IntegrationError(ProfileError):
    """The caller's company has no usable value for an integration field."""


class ComputedError(ProfileError):
    """An expression or an application function failed."""


class TemplateError(ProfileError):
    """A template lacks a variable, runs away, or cannot be filled in for another reason."""


class NeedsAsync(TypeError):
    """An async callable was reached from a blocking method. It becomes one of the errors above."""
