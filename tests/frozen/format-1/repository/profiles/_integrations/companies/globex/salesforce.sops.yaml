_company: ENC[AES256_GCM,data:oAldJ90v,iv:c9lL1uikh1nA7s0MJloL2dI6WC1/2cdfxrMouomx4O8=,tag:w/nDqShFQgjszbk3G5p52A==,type:str]
APIKey: ENC[AES256_GCM,data:OA5BXcIuyMBmBSmQ2/aqO7e06RBa+W8dI98jNDU=,iv:1QmJMxW/+wtJhlwaq0ZzQVlOI+PK3rg+aur3+RwNF0E=,tag:yfoRJZIP738ROLptsOz+Iw==,type:str]
sops:
    age:
        - enc: |
            -----BEGIN AGE ENCRYPTED FILE-----
            YWdlLWVuY3J5cHRpb24ub3JnL3YxCi0+IFgyNTUxOSBCeVFSNTRKcjNLQ0YrN3hE
            cFBHMnd5NFFvSjFjdlVoZGcrT1JodHE1NldzCkV2ZENpOWJnNGRYSkc0T0RRdXhN
            L1VoZWY5dlQ1SlA3OEtYSno3Q2ZiaEEKLS0tIGVNZVZBTlhaWHRWQnFJRyt6dnl3
            UlZBSXpwbnRJazk0L0c1QkcwZGtKZFUKx0kwqgYn+iKoHv8YsFshMfsIeWv5NCts
            wb49i3CnGtNDM1Azp8Y9gX1AW87RQf58dKbIcb+BqpLJeysiG62NBA==
            -----END AGE ENCRYPTED FILE-----
          recipient: age1vhetzavle54n97krd89kmpxdusvv8t2zd3wrkks75pmj2me3xujsml87qf
    lastmodified: "2026-12-25T17:01:06Z"
    mac: ENC[AES256_GCM,data:CXEc2MIeAnRXT4qln9KpDLJ0uOwUnYNOIRaIxFIeQhcCWSQyG7uB5/MvFxk6R9eRdq+TnbF+dtuqSG5TDMEZ9JJlSD/Xy+6VDTujvS3axm0abY1LWLRSFKsj+8RyaAMRs03tx3VPFPP4I1YlwPpANdTxQJvhfhzSeHyVB4+O86M=,iv:Q05iWnzdw33MLw02ShA/5ddbrQu/2l0lnA3q+gEPqew=,tag:g0BeuymQyOmbNETxR9LpAQ==,type:str]
    unencrypted_suffix: _unencrypted
    version: 3.13.1
