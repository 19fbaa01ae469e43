/* Written by inlinesim. Pseudo probes serve only to record a profile, and the linker's -s would leave them in the file. */
SECTIONS {
  /DISCARD/ : { *(.pseudo_probe) *(.pseudo_probe_desc) }
} INSERT AFTER .comment;
