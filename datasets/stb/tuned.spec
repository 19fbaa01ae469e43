listed:optimize-for=minsize,file=stb/tuned.txt.gz
