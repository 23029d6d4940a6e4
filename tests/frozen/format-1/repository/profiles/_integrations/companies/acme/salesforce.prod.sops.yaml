_company: ENC[AES256_GCM,data:9gAREg==,iv:zXy7qcRUAt8tz+o/vfKfaPbIA7gNBNlDQMtuPOAu2uU=,tag:+8ZnfC/8s2hbgReAYvVHSA==,type:str]
APIKey: ENC[AES256_GCM,data:S1hQcZOoYLYbmMM627zPLhJDPzkpzdR6UOx+,iv:i6y3NmnWc5S7JwhKlJQg+dkgSeLkN5drJGGivQOTk/Y=,tag:yR3WRHEZxcZFo+Xi6uKq+g==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBDVWlEVWQvT3hEQVlUZHBX
            aE9rdWlQWDkza21DM0hiMVN2aVNjYkd1ZFVvCkNIM1dkVUpNUlJLRDRXQWVZTmVJ
            WWNOMzBwM29KeE5JN0dTUThNcmNJV3MKLS0tIHpoSzcxbUJpK09ORlBVaFIwd2xy
            bWdrYStBeTRIa29yZVF3YTBxbkdjRG8KWc+wJH6eEjIfcego2NzIJ3NG7/3ONchR
            TE2wMAZHsYTGhfN0bBc0Lh1F7RfTwauYCkJ3yy1uPHI0yaEEGaWDDA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:PPmXfSL58UXG6rp9rCUlGgu/2uuoIEZjkM1jR3eWJYS0JzWmLSbyR2qwLK7YQFQy/JaWR7u9F7OdUTxIioh4OhZvvlj1vEfEc2SiyCWBV8ybrJwT3Or3lpTKfWYtj114LtlyfG8rUQWhUiU0gX8HFZhjfGzkcw8DxlYnIAqxhsc=,iv:OQvnsg64d9D0vhI8paX4WfPn5sdVYckpXRn3UPqsoLw=,tag:EcUsnf2xSr+kDCVDoKcpDQ==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
