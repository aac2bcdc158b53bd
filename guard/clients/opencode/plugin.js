// Written by `writeguard install`, and removed by `writeguard uninstall`. It hands OpenCode's events to the hook.
import { spawnSync } from "node:child_process"
import { randomUUID } from "node:crypto"

// prettier-ignore
const SETTINGS = {}
// End of the settings.

const BLOCK = 2
const IS_HEADLESS = process.argv.includes("run")

export const Writeguard = async ({ client, directory }) => {
  const roots = new Map()
  const parents = new Map() // of each conversation that has started here; undefined unless it is a fork
  const warnings = new Map()
  let shell = process.env.SHELL

  // A subagent has a session of its own, and is held to its conversation's scope.
  async function rootOf(session) {
    if (!roots.has(session)) {
      const { data } = await client.session.get({ path: { id: session }, throwOnError: true })
      roots.set(session, data.parentID ? await rootOf(data.parentID) : session)
    }
    return roots.get(session)
  }

  // OpenCode does not say where a fork came from, but copies the session's metadata. So each session holds its own id.
  async function parentOf(id) {
    const { data } = await client.session.get({ path: { id }, throwOnError: true })
    const mark = data.metadata?.writeguard
    if (mark?.id === id) return mark.forkedFrom
    const forkedFrom = mark?.id ?? (/ \(fork #\d+\)$/.test(data.title) ? "" : undefined)
    await client.session.update({ path: { id }, body: { metadata: { ...data.metadata, writeguard: { id, forkedFrom } } } })
    return forkedFrom
  }

  function show(message) {
    if (IS_HEADLESS) console.error(message)
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {})
  }

  // Returns the text for the model. It waits in place, since a headless run ends without awaiting its last event.
  function send(name, session, root, fields) {
    const entry = SETTINGS.hooks[name]?.[0]?.hooks[0]
    if (!entry) return ""
    const opencode = { directory, shell, forkedFrom: parents.get(root) }
    const payload = { hook_event_name: name, session_id: root, cwd: directory, opencode, ...fields }
    if (session !== root) payload.agent_id = session
    const done = spawnSync("/bin/sh", ["-c", entry.command], {
      input: JSON.stringify(payload),
      encoding: "utf8",
      cwd: directory,
      timeout: entry.timeout * 1000,
    })
    if (done.status !== 0) {
      const reason = done.stderr?.trim() || `writeguard's hook failed: ${done.error ?? done.signal ?? done.status}`
      if (name !== "PreToolUse") show(reason)
      if (name === "PreToolUse" || done.status === BLOCK) throw new Error(reason)
      return ""
    }
    const reply = JSON.parse(done.stdout || "{}")
    if (reply.systemMessage) show(reply.systemMessage)
    return reply.hookSpecificOutput?.additionalContext ?? ""
  }

  return {
    async config(config) {
      shell = config.shell ?? shell
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const root = await rootOf(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      if (root !== sessionID || typed.length === 0) return
      const texts = []
      if (!parents.has(root)) {
        parents.set(root, await parentOf(root))
        texts.push(send("SessionStart", root, root, {}))
      }
      const prompt = typed.map((part) => part.text).join("\n")
      texts.push(send("UserPromptSubmit", root, root, { prompt, is_headless: IS_HEADLESS }))
      const text = texts.filter(Boolean).join("\n")
      const id = `${typed.at(-1).id}${randomUUID().slice(0, 8)}`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },

    async "shell.env"({ sessionID }, { env }) {
      if (sessionID) env.WRITEGUARD_CONVERSATION = await rootOf(sessionID)
    },

    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID }
      const warning = send("PreToolUse", sessionID, await rootOf(sessionID), call)
      if (warning) warnings.set(callID, warning)
    },

    async "tool.execute.after"({ tool, sessionID, callID, args }, result) {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID, tool_response: result?.output }
      const texts = [warnings.get(callID), send("PostToolUse", sessionID, await rootOf(sessionID), call)]
      warnings.delete(callID)
      const text = texts.filter(Boolean).join("\n")
      if (text && Array.isArray(result?.content)) result.content.push({ type: "text", text })
      else if (text && result) result.output += `\n\n${text}`
    },

    async event({ event }) {
      const session = event.properties?.sessionID
      if (event.type === "session.idle" && roots.get(session) === session) {
        send("Stop", session, session, { background_tasks: [] })
      }
    },
  }
}
