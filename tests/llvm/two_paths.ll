; main calls `slow` (noinline) and `quick` in a loop, and both call `leaf`.
target triple = "x86_64-pc-linux-gnu"

@step = global i32 3
declare i32 @work(i32)

define i32 @main() noinline "use-sample-profile" !dbg !4 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 1000, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %both, %loop ]
  %a = call i32 @slow(i32 %i), !dbg !DILocation(line: 13, column: 21, scope: !8)
  %b = call i32 @quick(i32 %i), !dbg !DILocation(line: 13, column: 10, scope: !4)
  %part = add i32 %a, %b
  %both = add i32 %part, %sum
  %next = sub i32 %i, 1
  %again = icmp ne i32 %next, 0
  br i1 %again, label %loop, label %done
done:
  ret i32 %both
}

define i32 @quick(i32 %x) "use-sample-profile" !dbg !5 {
  %y = add i32 %x, 7
  %r = call i32 @leaf(i32 %y), !dbg !DILocation(line: 21, column: 11, scope: !5)
  ret i32 %r
}

define i32 @slow(i32 %x) noinline "use-sample-profile" !dbg !6 {
  %y = add i32 %x, -7
  %r = call i32 @leaf(i32 %y), !dbg !DILocation(line: 31, column: 11, scope: !6)
  ret i32 %r
}

define i32 @leaf(i32 %x) "use-sample-profile" !dbg !7 {
entry:
  %high = icmp sgt i32 %x, 0
  br i1 %high, label %down, label %test
test:
  %low = icmp slt i32 %x, 0
  br i1 %low, label %up, label %done
down:
  %d = phi i32 [ %x, %entry ], [ %d2, %down ]
  %ds = load volatile i32, ptr @step
  %dw = call i32 @work(i32 %ds), !dbg !DILocation(line: 44, column: 12, scope: !7)
  %d2 = sub i32 %d, %dw
  %dm = icmp sgt i32 %d2, 0
  br i1 %dm, label %down, label %done
up:
  %u = phi i32 [ %x, %test ], [ %u2, %up ]
  %us = load volatile i32, ptr @step
  %uw = call i32 @work(i32 %us), !dbg !DILocation(line: 51, column: 12, scope: !7)
  %u2 = add i32 %u, %uw
  %um = icmp slt i32 %u2, 0
  br i1 %um, label %up, label %done
done:
  %r = phi i32 [ 0, %test ], [ %d2, %down ], [ %u2, %up ]
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "two_paths.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "main", scope: !1, file: !1, line: 10, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "quick", scope: !1, file: !1, line: 20, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = distinct !DISubprogram(name: "slow", scope: !1, file: !1, line: 30, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!7 = distinct !DISubprogram(name: "leaf", scope: !1, file: !1, line: 40, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!8 = !DILexicalBlockFile(scope: !4, file: !1, discriminator: 2)
