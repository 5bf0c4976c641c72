"""The product's name and mark, in a blue that reads on the light theme and the dark."""

NAME = "Classifier Lab"
LOGO = f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 188 32" width="188" height="32">
  <rect width="32" height="32" rx="7" fill="#1C7FBE"/>
  <path d="M7 26 25 6" stroke="#fff" stroke-width="2" stroke-linecap="round"/>
  <circle cx="9" cy="11" r="3" fill="#fff"/>
  <path d="M23 18l4 7h-8z" fill="#FFC857"/>
  <text x="41" y="23" font-family="Helvetica, Arial, sans-serif"
    font-size="20" font-weight="700" fill="#1C7FBE">{NAME}</text>
</svg>"""
