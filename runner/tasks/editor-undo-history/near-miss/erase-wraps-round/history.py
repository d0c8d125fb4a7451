import sys

words, undo, redo = [], [], []
for line in sys.stdin:
    command, *arguments = line.split()
    edited = words
    if command == "type":
        edited = words + arguments
    elif command == "erase":
        edited = words[:len(words) - int(arguments[0])]
    elif command == "show":
        print(" ".join(words) or "(empty)")
    elif command == "undo" and undo:
        redo.append(words)
        edited = words = undo.pop()
    elif command == "redo" and redo:
        undo.append(words)
        edited = words = redo.pop()
    if edited != words:
        undo = (undo + [words])[-3:]
        words, redo = edited, []
