mcpServers.helpCenter.headers.Authorization: ENC[AES256_GCM,data:3KA0rgSnnTZOl7ErBuqHFbs/Ji8wIAtb,iv:+9jLmRc/amlwXMHMfraa/PsZ/sFbmE+b2Im/bX1+460=,tag:0+OekfPWWMqmFO09VZlyYg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSA4ZGdad0hnTThFY1Z0NjVX
            OVAzT09lNzI0VTNBNlRDdzF0ckhlV3BOVFVzCnpYaGJWbHh5WEpnQzNIckNRN2k3
            L0xJK0VFbmVoUlgwR0RFZDBMYUY3SlEKLS0tIHcveUswSkgxQUtGc2pwZmpZM2p0
            UDVjYkMzT245QVpJb3hQcm5WbDBSTncKPrEcqYJm9RDgUUUSQ8nkwdTljT8ieaMr
            qnarVT1iJep6Zc+rVLQzSzrfWSDuV3fsuEhiXEwYIyGPRNbJH6QfyA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-26T09:22:06Z"
    mac: ENC[AES256_GCM,data:MFbIyIXf+I1bNoTHTIWjqRsjg8txiImKS1rYaCTLt+F9LKSvnnmE4ADSL/KwGtOFIJIowuLYrn66a/kq7DRfRGbQzv1T3iGQaF/spMe2lIxkj2KOzYDsHiCWbK6C7HtqC7wCb/Oi4wG1LS8z/2IzAPoaRH5CF9NG7EGp/E6C5Tg=,iv:DM2zEMUWXSBHq44iOo6/mDZG5b6tPuyCe5MrMLtcZjg=,tag:1oGI3vvUhk12Mc2kwGF2Cw==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
