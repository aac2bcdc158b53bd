import pytest

from guard.audit.masking import loggable, masked

SECRETS = r"""
git clone https://me:hun@ter2@host/x
git clone https://me:hun/ter2@host/x
git clone https://me:12/ter2@host/x
psql 'postgres://me@corp.example:hun#?;ter2@db.example:5432/x'
app --dsn 'me:hunter2@tcp(db:3306)/x'
mongosh -u me -p hunter2 db
mongodump -phunter2
/opt/bin/sqlcmd -Q "select 1; go" -P 'hun ter2'
bcp t out f -U me -Phunter2
htpasswd -b file me hunter2
htpasswd -nbB me 'hun ter2' > docs/users
htpasswd -B -C 10 -b -c file me hunter2 2>/dev/null
curl -b 'sid=hunter2; other=ter2' host
curl -sb sid=hunter2 host
curl --cookie "sid=hunter2" host
curl -sSu me:hunter2 host
curl -u 'me:hun ter2' host
curl --proxy-user me:hunter2 host
curl --oauth2-bearer hunter2 host
curl -d x https://hooks.slack.com/services/T0/B0/hunter2
curl https://discord.com/api/webhooks/1/hunter2
curl https://corp.webhook.office.com/webhookb2/a@b/IncomingWebhook/hunter2
curl https://api.telegram.org/bot1:hunter2/sendMessage
curl https://chat.example.org/hooks/hunter2hunter2
curl https://hooks.zapier.com/hooks/catch/1/hunter2hunter2/
SLACK_WEBHOOK_URL=https://example.org/hunter2 make
ldapsearch -x -D me -w hunter2
zip -rP hunter2 a.zip b
7z x -phunter2 a.7z
ssh-keygen -N hunter2 -f key
keytool -list -storepass hunter2
openssl enc -aes256 -k hunter2
openssl pkcs12 -passout pass:hunter2
openssl passwd -6 hunter2
smbclient -U me%hunter2 //host/share
lftp -u me,hunter2 host
sqlplus me/hunter2@db
mosquitto_pub -u me -P hunter2
docker login -u me -phunter2
az login -u me -p hunter2
vault login hunter2
rabbitmqctl add_user me hunter2
kubectl create secret generic a --from-literal=db=hunter2
psql -c "ALTER USER me PASSWORD 'hunter2'"
mysql -e "CREATE USER me IDENTIFIED BY 'hunter2'"
echo me:hunter2 | sudo chpasswd
docker login --password-stdin <<< hunter2
python3 -c 'run(["mongosh", "-p", "hunter2"])'
python3 -c 'run(["tool", "--token", "hunter2"])'
PASSWORD="hun\"ter2" make
PASSWORD='hun'ter2 make
PASSWORD=hun\ ter2 make
app 'Server=db;Uid=me;Pwd=hunter2'
TOKEN=hunter2; touch docs/hunter2.txt
touch docs/backup_ghp_hunter2hunter2hunter2.txt
"""
ORDINARY = r"""
curl http://localhost:8080/@scope/pkg https://registry.example.org:443/a@1
git clone ssh://git@example.org:2222/a/b.git
git push -u origin main:main
npm_config_registry=x npm ci
cat docs/sk-learn-tutorial.md src/auth/token.py .git/hooks/pre-commit
curl https://example.org/docs/webhooks/getting-started
mkdir -p mongo/data && cp -p a zip/b
ssh -p 22 host; git checkout -b login
mysql -u me -p db
unzip -p a.zip b
"""


@pytest.mark.parametrize("command", SECRETS.strip().splitlines())
def test_a_secret_is_masked(command):
    assert "ter2" not in loggable(command)[0]


@pytest.mark.parametrize("command", ORDINARY.strip().splitlines())
def test_what_only_looks_like_one_stays(command):
    assert loggable(command) == (command, False)


def test_only_the_secret_goes():
    assert masked("htpasswd -b file me pw > out; sshpass -p pw ssh -p 22 h") == (
        "htpasswd -b file me *** > out; sshpass -p *** ssh -p 22 h"
    )


@pytest.mark.parametrize(
    "command",
    ["touch docs/ghp_{0}.txt", "API_KEY={0}; touch docs/$API_KEY.txt", "touch docs/$DEPLOY_TOKEN.txt"],
)
def test_a_secret_in_a_target_is_masked_and_the_grant_is_still_exact(project, command):
    secret, other = "hunter2hunter2hunter2", "other1other1other1"
    assert project.bash(command.format(secret), variables={"DEPLOY_TOKEN": secret}).returncode == 2
    assert project.cli("grant", project.log()[0]["id"]).returncode == 0
    statuses = [project.bash(command.format(v), variables={"DEPLOY_TOKEN": v}).returncode for v in (secret, other)]
    assert statuses == [0, 2]
    assert project.log()[0]["targets"] == [f"{project.root}/docs/***.txt"]
    assert secret not in (project.state / "audit.jsonl").read_text()


@pytest.mark.parametrize(
    ("command", "logged"),
    [
        ("echo BILLING=abc123xyz >> .env", "echo BILLING=*** >> .env"),
        ("printf '%s\\n' 'A=b abc123xyz' | tee -a conf/site.pem", "printf *** A=*** | tee -a conf/site.pem"),
        ("sed -i 's/^A=.*/A=abc123xyz/' .env.local", "sed -i *** .env.local"),
        ("cat > wp-config.php <<< abc123xyz", "cat > wp-config.php <<< ***"),
        ("V=abc123xyz; echo $V > src/.env; touch docs/a", "V=***; echo *** > src/.env; touch docs/a"),
        ("python3 - <<END\nabc123xyz = 1\nopen('.env', 'w')\nEND", "python3 - <<END\n[contents left out]\nEND"),
        ("n=nv; echo abc123xyz > .e$n", "***; echo *** > .e$n"),
        ('echo abc123xyz >> "$(tool)/.env"', "echo *** >> ***"),
        ("echo $(echo A=)abc123xyz >> .env", "echo ***(echo ***)*** >> .env"),
        ("echo $(date) abc123xyz >> .env", "echo ***(date) *** >> .env"),
        ("grep -r process.env.abc123xyz src > docs/a", "grep -r process.env.abc123xyz src > docs/a"),
        ("echo abc123xyz >> .env.example", "echo abc123xyz >> .env.example"),
    ],
)
def test_text_that_is_meant_for_a_file_of_secrets_is_not_logged(project, command, logged):
    assert project.bash(command).returncode == 2
    assert project.log()[0]["command"] == logged
    assert ("abc123xyz" in (project.state / "audit.jsonl").read_text()) == (command == logged)
