listed:optimize-for=minsize,file=cmark/tuned.txt.gz
