listed:hot-count=120,cold-count=60,inline-threshold=51,hint-threshold=600,hot-callsite-threshold=8000,cold-callee-threshold=45,optimize-for=minsize,file=msgpack/tuned.txt.gz
