defmodule Vault do
  use GenServer

  defstruct open?: false, waiting: []

  def start_link(opts \\ []), do: GenServer.start_link(__MODULE__, %__MODULE__{}, [name: Vault] ++ opts)
  def fetch(key), do: GenServer.call(Vault, {:fetch, key}, :infinity)
  def open, do: GenServer.cast(Vault, :open)

  @impl true
  def init(state), do: {:ok, state}

  @impl true
  def handle_call({:fetch, key}, from, %__MODULE__{} = state) do
    with true <- is_atom(key),
         %{open?: false} <- state do
      {:noreply, update_in(state.waiting, &[from | &1])}
    else
      %{open?: true} -> {:reply, :ok, state}
      false -> {:reply, {:error, :bad_key}, state}
    end
  end

  @impl true
  def handle_cast(:open, state) do
    Enum.each(state.waiting, &GenServer.reply(&1, :ok))
    {:noreply, %{state | open?: true, waiting: []}}
  end
end
