def shorten(title, width):
    if len(title) < 4:
        raise ValueError("width must be at least 4")
    if len(title) <= width:
        return title
    return title[:width].rstrip() + "..."

# Test cases
print(shorten('Quarterly report', 10))  # Expected: 'Quarter...'
print(shorten('Notes', 10))  # Expected: 'Notes'

# Test cases with a shorter title
print(shorten('Short', 10))  # Expected: 'Short'

# Test cases with a longer title
print(shorten('Longer title', 10))  # Expected: 'Longer title'

# Test cases with a very short title
print(shorten('Short', 4))  # Expected: 'Short...'

# Test cases with a title of exactly 4 characters
print(shorten('Short', 4))  # Expected: 'Short...'
