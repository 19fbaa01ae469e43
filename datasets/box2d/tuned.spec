listed:hot-count=2700,cold-count=0,inline-threshold=280,hot-callsite-threshold=2300,cold-callsite-threshold=53,cold-callee-threshold=53,optimize-for=minsize,file=box2d/tuned.txt.gz
