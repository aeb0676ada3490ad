local count = 1
count = count + 1 --@first
count = count + 1 --@second
count = count + 1 --@third
count = count + 1
print(count)
