_company: ENC[AES256_GCM,data:RPXBkA==,iv:VlE8rzrdMo2j7BE4Q4AAfbkGGnqRB0EVOMsUiOlKR+I=,tag:JuXaLXf1k+0PzPiWZqX44A==,type:str]
APIKey: ENC[AES256_GCM,data:KqgdfmyGkAEu/PV9+KkXrRC1qeMkQoh8,iv:/KdsoJD6LsoNi9Dj9rDEn3PO7FY2zmVJDGYkFQcCUvE=,tag:1bJRYzY5llf+ff2tZ3+qfQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBhZEtQL3dpeERFaW9idTBP
            b1ZQWG5KaUEreTVKY2o2SXFHS094RjU2SUNBCm94QUh5eFFnYldydXora0h5cFhR
            M1FyUDFQTXlHT0t5SE9weE8rVGNaWmcKLS0tIEowMTRBYlEzQ2xSU0NnejBmYi9P
            NElSOWdVL1dVT2pEelV4a2d1SHl4K3cKG9IJnE++1y33aucLLbB0wyZJb961IJ2y
            /80i4bDW/zqVuGm/g+33lMIwDCTm5/PBV2GrWEUcMAR5FgoPyzvEKw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:yh5e60WIA8+VAeRjlVTwZld/5oEI92ffSepgdlWHBUwcdDnmN8T5/dk24vAuvY9MJEbjnjCP+3glgE7Lz7z5I0Stqw1P/2dG52vRCFVenKVYWcgqfQxFYgvqDX3fgUcMcl5pVsLJ0w/+XCOXQyLqba764Kw8zJYaUbNe66bEulQ=,iv:glD9IVw/Qji+OQhoRo0faIOeP+22QyvmkkKcLKXeJE8=,tag:yIbOBNCL1fO2jhCneDU3Xg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
