_company: ENC[AES256_GCM,data:pqIURg==,iv:Dn5SSuL6atI6gIQ1d2CA1bABwjCahrrAxlrZu62yjQg=,tag:2KNT6qtoxdl+7+qbs0s/Fw==,type:str]
mailerApiKey: ENC[AES256_GCM,data:7Ck7jyBhytL1ds7WyEEC,iv:Qnm1jEb1cJ+pFSMmSvzHX7uCK8hqJant3XCFn/hf5wQ=,tag:ueEGprpnExLZueQkPBKayg==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBrT2ZJdWRCVkh5MndjQ2R3
            d2c2WW1RY3JYTG13Y1FLdjZBWUFOamlLZDA4CmlEeEplcldpQTNRTEMrWWxRTzNs
            cDExZ0RRQzdNRGcveDZXVkdGRXlhT3cKLS0tIFhFNGduVGRMWVJ1QnA0ZnQ0aU1X
            ZmdHSS93TVVjWisrakljZURMWnh2Qk0KeZlsEZILO1oe6RbRBgw+6ggE4mOFb8FN
            /Bq0YdtQqEBKj8U8TU5x3jtA42yq37634CGSHrqrExh1VKMEHHF3Tw==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:05Z"
    mac: ENC[AES256_GCM,data:9Yd+QMUYEWl/gugCxx3HdGYuFArp3uSBObn1GG2TKY3BdPkwI/lJQqZQqb0vC3W0FGcI6n9AzA9kbicXYNW8VpShhywefdZoqSpguDu7xTPMMPyFVPQT2bCm4cA9E9tmM3uC8aj2bbCvzs9xwC0r0I8HT9lvmLcIeeEAzSaYdEc=,iv:llAOL2tMzBTTUkPqHJQzZpjONWJpI3S+RK+OOloAHqA=,tag:u+NY6g9u149KSWPsd1YhFg==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
