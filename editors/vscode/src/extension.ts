import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const settings = workspace.getConfiguration("deadlock-scan");
  const server = {
    command: settings.get("path", "deadlock-scan"),
    args: ["lsp", ...settings.get<string[]>("arguments", [])],
  };
  // By pattern, since VS Code knows these languages only through other extensions.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{erl,hrl,ex,exs,adb,ads,ada}" }];
  client = new LanguageClient("deadlock-scan", server, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  if (client?.isRunning()) {
    await client.stop();
  }
}
