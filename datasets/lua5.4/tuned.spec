listed:optimize-for=minsize,file=lua5.4/tuned.txt.gz
