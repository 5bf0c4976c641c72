"""What `streamlit run` starts."""

from clflab.app.shell import main

main()
