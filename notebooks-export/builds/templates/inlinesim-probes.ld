/* Written by inlinesim. Pseudo probes serve only to record a profile, and `strip` would leave them in the file.
   `inlinesim check --binary` reads their descriptors, so those stay, under a name that `strip` removes. */
SECTIONS {
  .debug_pseudo_probe_desc 0 : { *(.pseudo_probe_desc) }
  /DISCARD/ : { *(.pseudo_probe) }
} INSERT AFTER .comment;
