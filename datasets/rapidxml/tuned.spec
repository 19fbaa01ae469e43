listed:hint-threshold=170,hot-callsite-threshold=8000,optimize-for=minsize,file=rapidxml/tuned.txt.gz
