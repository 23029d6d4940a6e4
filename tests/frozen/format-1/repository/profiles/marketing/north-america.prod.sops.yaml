mailerApiKey: ENC[AES256_GCM,data:HRPSR58fHCPA3pcsaqag2RLK,iv:wHJWrlXQfwlmTmalg9Pm8GPtDkl1WQg8W/ngwpwp8AI=,tag:4ZhD7FRYOJ4NkmXmLuwoJw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBIZ3ZJMkxBcG02YndiY29G
            eVRqeS9MOFBVZnpYWmY1K2Z0cXp4WnlUbWw4CjJtWUYyd3JXT1lKS0Q4dk9hQWRi
            aUNqWWNpaExMSDR5c0tGNE4zRUl6am8KLS0tIGNnb2FCNlNPM3BDckNoZy8vLzF0
            bllzUjBTczNVTUk2NURFK2I0VU9EQjgK16DPjU5LcDtTwQ7K7+6ZqaLi9SE36HQG
            xU7e/gaX+RbdXDfnAwWT86JuTJ6znE1z08fNPeE5XXyOsNZK4CSAhg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:S7IO81rSzVomGfm0OTvZiGcNLJ5iALLo7i4wpi7OU+NGccp63Y9NUxpclkHEKl2Y2KM8995hi13lVl5G4ozr5MP+4EVQLbyQjdsJwi2pwim0EfqXj929V2ZgzYAEhG2j4aJkvddQ22D8/sti2KryzLXhRTTtcSlLkb2FbHVypA8=,iv:9Q7XkaHjzmWvXcptDMZIb93OZQR4OlBjuXMc1d2nUMk=,tag:jsqMGr7hO030m3EWqJzx0g==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
