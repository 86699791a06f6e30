from regionseek.cli.main import app

app(prog_name="regionseek")
