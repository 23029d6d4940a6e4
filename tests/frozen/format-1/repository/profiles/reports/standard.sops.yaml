warehouseToken: ENC[AES256_GCM,data:h5Ex/H57t9neMiauhCSWfqPB5Ohq7os=,iv:FF5T1YHUN6H5RLqrUYrRbHsDlFVLskgVD6q8MtoctLE=,tag:rSTgcb83tUq1tMZeDZDB0A==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBIK2Z4R21nTXlsKzVFZzQ0
            VHpCT1ZDdUdFeTZRWGNHOUN4dUMvQmNRclhRCnlsOGZEc01vSnF5eHhoK0UvTGxI
            OFpodGhUS1pGMjZPcmFjeW5FRzFFMEUKLS0tIGp4NVRRaHpaOWNGOGtFK0JIRjEw
            MXE3S0p3WGY1Ymg5YmZ3WUMyekxvMjgK9j6jGmU1+QLO/OdPDbxQqr3XUlxrB9nl
            rS42ewJXTOKgto7jjxaibNPuDOvDPKTxcQ2zZZ/AhfVixR7P/qvuAg==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:DIu9Bd3VZMUFR0FOxQMKOE1QSFQVEYCm3Jc2aBdvUyp9JlZ3NIaKYzPDKKfNPGCJIUZJYHVWNMHsMdHx4cwVtIJcA+1xrM9WQ5W9/YxBCgLYwXhV+ABX9+bZLGLFGqOyvHNT93Q+HkUGetJjNCl15ijNZzbIhl4t3p2LbWIdK6Y=,iv:VFt60oM5ZV/d7Bn4xbM3sG5WS0YEwd8FljzyDW0rgMs=,tag:SjucLk/8k8bdb90JQEXqdQ==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
