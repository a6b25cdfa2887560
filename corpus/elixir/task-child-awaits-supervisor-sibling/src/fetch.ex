defmodule Fetch do
  def main, do: run(:missing)

  defp run(key) do
    parent = self()
    spawn(fn -> send(parent, {:done, Map.fetch!(%{a: 1}, key)}) end)

    receive do
      {:done, value} -> value
      {:DOWN, _, :process, _, _} -> nil
    end
  end
end
