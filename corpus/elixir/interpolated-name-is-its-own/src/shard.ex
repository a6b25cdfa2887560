defmodule Shard do
  use GenServer

  def start_link, do: GenServer.start_link(__MODULE__, 1, name: name(1))
  def total, do: GenServer.call(name(1), :total)

  defp name(number), do: :"shard_#{number}"

  @impl true
  def init(number), do: {:ok, %{number: number, count: 0}}

  @impl true
  def handle_call(:count, _from, state), do: {:reply, state.count, state}

  def handle_call(:total, _from, state) do
    counts =
      Enum.map(1..1, fn
        0 -> state.count
        other -> GenServer.call(name(other), :count)
      end)

    {:reply, Enum.sum(counts), state}
  end
end
