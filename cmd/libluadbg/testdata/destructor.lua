print(pcall(field, nil))
print(pcall(guarded, throws))
each(pcall, throws)
