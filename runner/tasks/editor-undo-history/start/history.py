import sys

words, undo, redo = [], [], []
for line in sys.stdin:
    command, *arguments = line.split()
    if command == "type":
        undo = (undo + [words])[:3]
        words = words + arguments
    elif command == "erase":
        undo = (undo + [words])[:3]
        words = words[:-int(arguments[0])]
    elif command == "show":
        print(" ".join(words) or "(empty)")
    elif command == "undo" and undo:
        redo.append(words)
        words = undo.pop()
    elif command == "redo" and redo:
        words = redo.pop()
