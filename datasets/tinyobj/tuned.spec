listed:optimize-for=minsize,file=tinyobj/tuned.txt.gz
