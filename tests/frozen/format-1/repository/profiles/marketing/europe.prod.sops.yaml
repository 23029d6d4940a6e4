mailerApiKey: ENC[AES256_GCM,data:UTB0reawA4Y7ebcGOuXq8ngE,iv:c8wUX7MKScvnQ/FbLBbXeksiE4gp1FdRu6O2jURxfUo=,tag:7G/sbPda/Maonwz0J4J4GQ==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSAwcXJyUzZyaXVOWkthOFFi
            M0Z3N1FtYW9OV25tdSt0U3A4WmljcElwbEVzCmxyQkNQNDBkNnptZFNTZkYvVHRM
            YmxDcXdNK0F5eVZtRXVDMlVocXU1dTAKLS0tIEVZUGpReVNhajBWZ0ZTTTNFL1hO
            TnNoM3oyNlhZc1hNY1M5d1pjdmtnQlkKJtqHMbQouEAAD5GhQdw4T468ecdzFucp
            hb+w30L6rjEUeszpC8IV1YCNkcy7J25xE6cfELoXxNv/lCeSmtzGcA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:fRWKFSK86r4AMRibf+fvOPOeKpxVH7t0FMRIMD/2bd0Es236w1g53huySucd90rE7V8FAAtYOW9whjjRUFDljognvscksL0uF+1gPBrs4OnbsltKqCrcaGyiLy3MoVZFo/WZCfKDxDRQqkUaW/+hlmP5oRBxZOVMLNhobx7/iJQ=,iv:fUI0MO8LabmGsuIaBk8iYMIgsRTqJX133O1g9oFC/7w=,tag:j147tCElw+5VfaCxXOPrWg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
