listed:optimize-for=minsize,file=mawk/tuned.txt.gz
